#include "shapes/shape_sums.hpp"

#include <cmath>
#include <limits>

#include "kernels/shape_packing.hpp"
#include "shapes/panel_gram.hpp"
#include "support/checks.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"

namespace viewfold {
namespace {

/// Moves the origin of one shape from its first landmark, which `others` leaves out, to its
/// centroid.
template <int dims>
void centre(const double* others, Index landmarks, double* centred) {
  using Points = Eigen::Matrix<double, dims, Eigen::Dynamic>;
  const Eigen::Map<const Points> from(others, dims, landmarks - 1);
  Eigen::Matrix<double, dims, 1> centroid = Eigen::Matrix<double, dims, 1>::Zero();
  for (Index i = 0; i < landmarks - 1; ++i) centroid += from.col(i);
  centroid /= static_cast<double>(landmarks);
  Eigen::Map<Points> to(centred, dims, landmarks);
  to.col(0) = -centroid;
  to.rightCols(landmarks - 1) = from.colwise() - centroid;
}

/// Centring is linear, so it can be applied to both sides of the sum of products.
template <int dims>
void centre_sums(const Array<double>& products, Index landmarks, ShapeSums& sums) {
  const Index others = products.rows() - 1;
  centre<dims>(products.row(others), landmarks, sums.shapes.data());
  auto out = sums.products.matrix();
  const Index grain = grain_for(16 * others);
  parallel_chunks(others, grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) centre<dims>(products.row(i), landmarks, &out(dims + i, 0));
  });
  constexpr Index kLeastBand = 128;  // narrower ones are read at a fraction of the speed
  parallel_chunks(out.cols(), std::max(grain, kLeastBand), [&](Index begin, Index end) {
    auto band = out.middleCols(begin, end - begin);
    band.topRows(dims).setZero();
    for (Index i = dims; i < out.rows(); ++i) band.row(i % dims) -= band.row(i);
    band.topRows(dims) /= static_cast<double>(landmarks);
    for (Index i = dims; i < out.rows(); ++i) band.row(i) += band.row(i % dims);
  });
}

}  // namespace

double rounding_of(const ArrayView& shapes, double squares) {
  const double unit = shapes.is_float() ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon();
  return unit * unit / 4 * squares;
}

void require_finite_squares(const ArrayView& shapes, std::string_view name, double squares) {
  if (squares < 1e300) return;
  try {
    require_finite(shapes, name);
  } catch (const std::invalid_argument& error) {
    reject(error.what(), ". complete(shapes) fills in missing landmarks");
  }
  reject(name, " holds values whose squares overflow; use larger units");
}

ShapeSums sum_shapes(const ArrayView& shapes, std::string_view name) {
  // The kernel subtracts each shape's first landmark, which guards precision as well as its
  // centroid would, costs less, and leaves a column of ones that yields the sum of the shapes.
  const Index landmarks = shapes.shape(1), dims = shapes.shape(2), size = shapes.cols();
  const PanelGram gram = shapes.visit([&](auto* data) {
    using T = ElementOf<decltype(data)>;
    const auto pack = [&](Index first, kernels::Panels slab) {
      return with_isa([&](auto isa) {
        return kernels::ShapePacking<isa, T>::by_shape(data + first * size, dims, slab);
      });
    };
    return panel_gram({shapes.rows(), size - dims + 1, pack, data, size * Index{sizeof(T)}});
  });
  const double squares = static_cast<double>(landmarks) * gram.packed +
                         gram.products.matrix().diagonal().head(size - dims).sum();
  require_finite_squares(shapes, name, squares);
  ShapeSums sums{shapes.rows(), Array<double>({landmarks, dims}), Array<double>({size, size}),
                 rounding_of(shapes, squares)};
  (dims == 2 ? centre_sums<2> : centre_sums<3>)(gram.products, landmarks, sums);
  return sums;
}

}  // namespace viewfold
