// A k-d tree whose leaves are panels.
#pragma once

#include <vector>

#include "kernels/screen.hpp"
#include "viewfold/array.hpp"

namespace viewfold::search {

using kernels::kPanelWidth;

/// The most coordinates that the tree splits on and bounds.
inline constexpr Index kMostTreeDims = 16;

struct Tree {
  struct Node {
    Index begin, end;  // its places in `rows`
    Index lower = 0;   // the first of its two children, or 0 in a leaf
    Index axis = 0;
    float split = 0;
  };

  /// Arranges the `chosen` rows of `points` by their leading coordinates.
  Tree(const Array<float>& points, std::vector<Index> chosen);
  Tree() = default;

  Index leaves() const;
  /// The leaf whose cell holds a point.
  Index home_of(const float* point) const {
    const Node* node = nodes.data();
    while (dims > 0 && node->lower != 0) {
      node = &nodes[node->lower + (point[node->axis] >= node->split)];
    }
    return node->begin / kPanelWidth;
  }

  Index dims = 0;
  std::vector<Index> rows;  // leaf after leaf; only the last is not full
  std::vector<Node> nodes;  // the root first
  Array<float> boxes;       // (nodes, 2, dims)
};

}  // namespace viewfold::search
