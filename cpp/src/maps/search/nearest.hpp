// The k nearest references of a block of queries.
#pragma once

#include <vector>

#include "maps/neighbours.hpp"
#include "maps/search/block.hpp"

namespace viewfold::search {

class NearestSearch {
 public:
  /// Fills the rows of `found` that belong to the block's queries.
  NearestSearch(Block& block, Copies copies, Neighbours& found);
  void run();

 private:
  struct Candidate {
    float bound;
    Index row;
  };

  enum class Pass { sketches, all_features, last };

  Mask settle_by_sketches();
  void settle_blurred(Mask blurred);
  Mask shortlist(Mask active, Pass pass);
  void push_bound(float* smallest, float bound) const;
  void drop_beyond(int q, float limit);
  void settle(int q, Index known = 0);
  void measure(int q, Index row);
  void forget(int q);

  Block& block_;
  const Copies copies_;
  Neighbours& found_;
  const Index k_, capacity_;
  // For each query: its k smallest bounds, the references still to measure, and how many it has.
  Array<float> smallest_;
  Array<Candidate> pending_;
  Index pending_count_[kBlockQueries], found_count_[kBlockQueries];
};

}  // namespace viewfold::search
