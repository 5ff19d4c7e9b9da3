#include "maps/learned/gaussian.hpp"

#include <numeric>

#include "kernels/decay.hpp"
#include "kernels/thin_product.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"
#include "support/product.hpp"

namespace viewfold::learned {
namespace {

constexpr Index kPanelCentres = 24, kQueriesPerTask = 96;

template <class Matrix>
Array<double> with_padded_rows(const Matrix& matrix) {
  Array<double> padded({matrix.rows(), round_up(matrix.cols(), kernels::kMostLanes<double>)}, 0);
  padded.matrix().leftCols(matrix.cols()) = matrix;
  return padded;
}

/// out = a * padded, plus what `out` held if `keep`.
template <class Out>
void multiply_in_order(const Array<double>& a, const Array<double>& padded, bool keep, Out out) {
  with_isa([&](auto isa) {
    kernels::ThinProduct<isa, double>::multiply(
        detail::strided<const double>(a.matrix()),
        detail::strided<const double>(padded.matrix().leftCols(out.cols())),
        keep ? out.data() : nullptr, detail::output(out));
  });
}

/// The frame around the sample nearest to the mean. One wild sample could drag the mean itself so
/// far from the others that their distances cancel.
Frame central_frame(const ArrayView& samples) {
  Frame frame = Frame::around(samples);
  Eigen::Index central = 0;
  frame.coordinates(samples).matrix().rowwise().squaredNorm().minCoeff(&central);
  frame.origin = samples.slice(central, central + 1).copy<double>();
  return frame;
}

double squared_norm(const Array<double>& rows, Index i) {
  double sums[8] = {};
  Index j = 0;
  for (; j + 8 <= rows.cols(); j += 8) {
    for (Index lane = 0; lane < 8; ++lane)
      sums[lane] += rows.row(i)[j + lane] * rows.row(i)[j + lane];
  }
  const double* rest = rows.row(i) + j;
  return std::inner_product(rest, rows.row(i + 1), rest, std::accumulate(sums, sums + 8, 0.0));
}

}  // namespace

Centres::Centres(const ArrayView& samples)
    : frame_(central_frame(samples)), squared_norms_({1, samples.rows()}) {
  for (Index first = 0; first < size(); first += kPanelCentres) {
    const Array<double> points =
        frame_.coordinates(samples.slice(first, std::min(size(), first + kPanelCentres)));
    for (Index i = 0; i < points.rows(); ++i) squared_norms_[first + i] = squared_norm(points, i);
    panels_.push_back(with_padded_rows(points.matrix().transpose()));
  }
}

Array<double> Centres::squared_distances(const ArrayView& queries) const {
  Array<double> result({queries.rows(), size()});
  parallel_chunks(queries.rows(), kQueriesPerTask / 4, [&](Index begin, Index end) {
    const Array<double> moved = frame_.coordinates(queries.slice(begin, end));
    auto part = result.matrix().middleRows(begin, end - begin);
    for (Index first = 0; first < size(); first += kPanelCentres) {
      multiply_in_order(moved, panels_[first / kPanelCentres], false,
                        part.middleCols(first, std::min(kPanelCentres, size() - first)));
    }
    for (Index i = 0; i < moved.rows(); ++i) {
      const double own = squared_norm(moved, i);
      part.row(i) = (squared_norms_.matrix().array() + own - 2 * part.row(i).array()).max(0.0);
    }
  });
  return result;
}

Array<double> gaussian(Array<double> squared_distances, double width) {
  double* values = squared_distances.data();
  parallel_chunks(squared_distances.size(), 1 << 16, [&](Index begin, Index end) {
    with_isa([&](auto isa) {
      kernels::Decay<isa>::apply(values + begin, end - begin, 0.5 / (width * width),
                                 values + begin);
    });
  });
  return squared_distances;
}

KernelSum::KernelSum(RealArray samples, double width, const Array<double>& coefficients)
    : samples_(std::move(samples)),
      centres_(samples_),
      width_(width),
      coordinates_(coefficients.cols()),
      padded_coefficients_(with_padded_rows(coefficients.matrix())) {}

Array<double> KernelSum::coefficients() const {
  Array<double> plain({centres_.size(), coordinates_});
  plain.matrix() = padded_coefficients_.matrix().leftCols(coordinates_);
  return plain;
}

void KernelSum::add_values(const ArrayView& queries, Array<double>& out) const {
  parallel_chunks(queries.rows(), kQueriesPerTask, [&](Index begin, Index end) {
    const Array<double> kernel =
        gaussian(centres_.squared_distances(queries.slice(begin, end)), relative_width());
    multiply_in_order(kernel, padded_coefficients_, true,
                      out.matrix().middleRows(begin, end - begin));
  });
}

}  // namespace viewfold::learned
