#include "maps/constrained/dimension.hpp"

#include <algorithm>
#include <cmath>

#include "maps/neighbours.hpp"
#include "maps/samples.hpp"

namespace viewfold::constrained {

// Levina and Bickel's estimate, from how fast the distances to a sample's neighbours grow.
Index estimate_dimension(const ArrayView& X) {
  const auto index = NeighbourIndex::borrowing(X, "X");
  const Index k = std::min<Index>(11, index.distinct_count());
  if (k < 3) return 1;
  const Neighbours near =
      index.nearest(take_rows(X, scattered_rows(X.rows(), 256)), k, "X", Copies::skipped);
  double sum = 0;
  for (Index i = 0; i < near.rows.rows(); ++i) {
    for (Index j = 1; j < k - 1; ++j)
      sum += std::log(near.distances.row(i)[k - 1] / near.distances.row(i)[j]);
  }
  return std::lround(std::clamp(near.rows.rows() * (k - 2) / sum, 1.0, 32.0));
}

}  // namespace viewfold::constrained
