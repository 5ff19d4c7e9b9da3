// The connected parts of a graph, as its edges are added.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "viewfold/array.hpp"

namespace viewfold {

struct Edge {
  Index from, to;
  double length;
};

class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }
  /// The lowest member of i's set.
  Index find(Index i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }
  /// Returns whether the two were apart.
  bool join(Index a, Index b) {
    a = find(a), b = find(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<Index> parent_;
};

}  // namespace viewfold
