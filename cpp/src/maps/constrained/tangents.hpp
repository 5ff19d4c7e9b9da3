// The tangent space at each anchor (eq. 11). Results are (charts, dim, features).
#pragma once

#include <string_view>
#include <vector>

#include "maps/constrained/weights.hpp"
#include "maps/principal_axes.hpp"

namespace viewfold::constrained {

/// A set of samples, weighted around its anchors.
struct WeightedSet {
  /// Eq. 11 for one chart.
  PrincipalAxes axes_at(Index chart, Index count) const;

  ArrayView samples;
  std::string_view name;
  std::vector<Index> anchors;
  Array<double> distances;  // beside placement.weights
  Placement placement;
  Memberships memberships;
};

WeightedSet weighted_set(const ArrayView& samples, std::string_view name,
                         std::vector<Index> anchors, Neighbours nearest);

/// A chart whose own samples span fewer than `dim` directions uses its anchor's nearest samples.
RealArray fit_tangents(const WeightedSet& set, Index dim);

RealArray identity_tangents(Index charts, Index features);

/// Orthonormal bases of the caller's tangents, which has a row for each of `all_pairs`, for the
/// `kept_pairs` among them.
RealArray given_tangents(const ArrayView& tangents, const Array<Index>& all_pairs,
                         const Array<Index>& kept_pairs);

}  // namespace viewfold::constrained
