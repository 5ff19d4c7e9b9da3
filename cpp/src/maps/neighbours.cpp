#include "maps/neighbours.hpp"

#include <algorithm>

#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold {

struct search::References {
  RealArray owned;
  ArrayView samples;
};

NeighbourIndex NeighbourIndex::borrowing(const ArrayView& samples, std::string_view name) {
  require_finite(samples, name);
  return NeighbourIndex(std::make_shared<search::References>(search::References{{}, samples}));
}

NeighbourIndex NeighbourIndex::owning(RealArray samples, std::string_view name) {
  const ArrayView view = samples;
  require_finite(view, name);
  return NeighbourIndex(
      std::make_shared<search::References>(search::References{std::move(samples), view}));
}

const ArrayView& NeighbourIndex::samples() const { return references_->samples; }

Neighbours NeighbourIndex::nearest(const ArrayView& queries, Index k, std::string_view name) const {
  require_finite(queries, name);
  Neighbours found{Array<Index>({queries.rows(), k}), Array<double>({queries.rows(), k})};
  parallel_for(queries.rows(), [&](Index i) {
    std::vector<std::pair<double, Index>> all(samples().rows());
    for (Index j = 0; j < samples().rows(); ++j)
      all[j] = {row_distance(queries, i, samples(), j), j};
    std::partial_sort(all.begin(), all.begin() + k, all.end());
    for (Index j = 0; j < k; ++j)
      std::tie(found.distances.row(i)[j], found.rows.row(i)[j]) = all[j];
  });
  return found;
}

Neighbours NeighbourIndex::nearest_others(Index k) const {
  const Neighbours all = nearest(samples(), k + 1, "samples");
  Neighbours others{Array<Index>({all.rows.rows(), k}), Array<double>({all.rows.rows(), k})};
  for (Index i = 0; i < all.rows.rows(); ++i) {
    for (Index from = 0, to = 0; to < k; ++from) {
      if (all.rows.row(i)[from] == i) continue;
      others.rows.row(i)[to] = all.rows.row(i)[from];
      others.distances.row(i)[to++] = all.distances.row(i)[from];
    }
  }
  return others;
}

double row_distance(const ArrayView& a, Index i, const ArrayView& b, Index j) {
  const auto row = [](auto* values, Index at, Index size) {
    return Eigen::Map<const Eigen::VectorX<ElementOf<decltype(values)>>>(values + at * size, size);
  };
  return a.visit([&](auto* left) {
    return b.visit([&](auto* right) {
      return (row(left, i, a.cols()).template cast<double>() -
              row(right, j, a.cols()).template cast<double>())
          .norm();
    });
  });
}

}  // namespace viewfold
