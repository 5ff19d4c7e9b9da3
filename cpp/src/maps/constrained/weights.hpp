// Which charts a point belongs to, and how much: eq. 10.
#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "maps/neighbours.hpp"
#include "viewfold/constrained_map.hpp"

namespace viewfold::constrained {

/// The length of a path that does not exist. It is finite, so that it can be saved.
inline constexpr double kNoPath = std::numeric_limits<double>::max();

/// Finds the nearest anchors of any point.
struct AnchorSearch {
  Neighbours nearest(const ArrayView& queries, std::string_view name) const;

  NeighbourIndex index;  // of the anchors; for geodesic distances, of all samples
  Index charts_per_sample;
  Index n_neighbours = 0;  // in the graph, or 0 for Euclidean distances
  Neighbours paths;        // with a graph, the nearest anchors of each sample
  double typical_distance = 0;
};

/// Whether the search outlives the samples, and so needs its own copy of them.
enum class Lifetime { fit, result };

/// Sets `nearest` to the samples' own nearest anchors.
AnchorSearch search_anchors(const ArrayView& samples, std::string_view name,
                            const std::vector<Index>& anchors, Index charts_per_sample,
                            Index n_neighbours, Lifetime lifetime, Neighbours& nearest);

/// Eq. 10, with s the distance to the nearest anchor. The coordinates are left empty.
Placement weigh(const Neighbours& nearest);

/// For each chart, the places in a placement's table of weights where it has a positive one.
struct Memberships {
  Memberships(const Placement& placement, Index chart_count);

  struct Range {
    const Index *first, *last;
    const Index* begin() const { return first; }
    const Index* end() const { return last; }
  };
  Range of(Index chart) const {
    return {places.data() + starts[chart], places.data() + starts[chart + 1]};
  }

  std::vector<Index> places, starts;
};

}  // namespace viewfold::constrained
