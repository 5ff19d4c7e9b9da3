// Everything that a ConstrainedMap holds.
#pragma once

#include "kernels/chart_blocks.hpp"
#include "maps/constrained/atlas.hpp"
#include "maps/constrained/weights.hpp"
#include "support/lazy.hpp"

namespace viewfold::constrained {

inline constexpr Index kMostDims = kernels::kMostBlockDims;

/// What the match among shared charts works on: Y's atlas and samples in few features.
struct Shortcut {
  Atlas atlas;
  NeighbourIndex candidates;
  Memberships memberships;
};

struct Model {
  /// Where the local maps send the queries, among Y's charts.
  Placement carry_over(const ArrayView& queries) const;
  /// Y's samples as its charts reconstruct them (eq. 29).
  const NeighbourIndex& candidates() const;

  Array<Index> pairs;
  Distance distance;
  AnchorSearch anchor_search;
  Atlas source, target;
  Placement x, y;
  Array<double> local_maps;
  SolverReport solver;

  // Only matching needs these.
  Lazy<NeighbourIndex> lazy_candidates{};
  Lazy<Shortcut> lazy_shortcut{};
};

}  // namespace viewfold::constrained
