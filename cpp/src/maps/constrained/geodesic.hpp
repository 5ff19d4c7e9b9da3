// Shortest paths from samples to their nearest anchors, on a graph of neighbours. In the results,
// `rows` number the anchors, and kNoPath fills up a sample that reaches too few of them.
#pragma once

#include <string_view>
#include <vector>

#include "viewfold/mapping.hpp"

namespace viewfold::constrained {

/// The `count` nearest anchors of each sample. The graph's edges run both ways.
Neighbours shortest_paths(const Neighbours& graph, const std::vector<Index>& anchors, Index count);

/// Gives straight-line distances to the samples in parts of the graph that hold no anchor.
void bridge_to_anchors(const ArrayView& samples, std::string_view name,
                       const std::vector<Index>& anchors, Neighbours& paths);

/// The paths of new points that enter the graph through the given neighbours.
Neighbours extend_paths(const Neighbours& paths, const Neighbours& entries);

}  // namespace viewfold::constrained
