#include "maps/learned/gaussian.hpp"

#include "kernels/decay.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"
#include "support/product.hpp"

namespace viewfold::learned {

Centres::Centres(const ArrayView& samples)
    : frame_(Frame::around(samples)),
      points_(frame_.coordinates(samples)),
      squared_norms_({1, samples.rows()}) {
  squared_norms_.matrix() = points_.matrix().rowwise().squaredNorm().transpose();
}

Array<double> Centres::squared_distances(const ArrayView& queries) const {
  Array<double> result({queries.rows(), size()});
  parallel_chunks(queries.rows(), 192, [&](Index begin, Index end) {
    const Array<double> moved = frame_.coordinates(queries.slice(begin, end));
    auto part = result.matrix().middleRows(begin, end - begin);
    multiply(moved.matrix(), points_.matrix().transpose(), part);
    for (Index i = 0; i < moved.rows(); ++i) {
      const double own = moved.matrix().row(i).squaredNorm();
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

}  // namespace viewfold::learned
