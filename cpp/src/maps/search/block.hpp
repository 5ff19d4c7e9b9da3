// Up to 64 queries that walk the tree together, so that each panel is read once for all of them.
#pragma once

#include <atomic>
#include <cmath>
#include <limits>
#include <string_view>

#include "maps/search/references.hpp"
#include "support/dispatch.hpp"

namespace viewfold::search {

using kernels::kBlockQueries;
using kernels::Mask;

template <class Function>
void for_each_bit(Mask bits, const Function& function) {
  for (; bits != 0; bits &= bits - 1) function(__builtin_ctzll(bits));
}

/// How well the shortcuts have served one call so far. It steers only the speed.
struct Record {
  bool sketches_settle() const { return unsettled <= 2 * settled + kBlockQueries; }
  bool tree_prunes() const { return 10 * screened <= 9 * screenable; }

  std::atomic<Index> settled{0}, unsettled{0};    // queries tried on sketches
  std::atomic<Index> screened{0}, screenable{0};  // queries times leaves, on all features
};

/// Queries, and where they lie in the references' tree. If not `is_sketched`, they are spared
/// the projection and meet every leaf.
struct PlacedQueries {
  PlacedQueries(const References& references, const ArrayView& all, Index begin, Index end,
                std::string_view argument, bool is_sketched);

  const ArrayView& queries;
  std::string_view name;
  Index first;  // the row of `queries` from which the arrays below count
  Sketches sketches;
  std::vector<Index> homes;
  std::vector<Index> order;  // those of one leaf together
};

class Block {
 public:
  static constexpr float kNoLimit = std::numeric_limits<float>::max();
  static constexpr float kFinished = -std::numeric_limits<float>::infinity();

  Block(const References& searched, const PlacedQueries& placed, Record& shared)
      : references(searched),
        record(shared),
        is_sketched(!placed.sketches.points.empty()),
        placed_(placed),
        dims_(is_sketched ? searched.tree.dims : 0) {}

  /// Takes on the queries at these places of their order, with no limits.
  void load(Index begin, Index end);
  /// Chooses what the next sweeps compare: sketches, or all features.
  void use_sketches();
  void use_all_features(Mask active);
  /// The same, centred on the query `pivot`. Rounding grows with the distance from the centre, so
  /// this resolves a tight cluster far from the rest, at the price of packing each panel anew.
  void use_all_features_around(int pivot, Mask active);
  /// Those of the `active` queries within a distance of `pivot`, if they can be centred on it.
  Mask queries_around(int pivot, Mask active, double distance) const;

  /// Calls visit(query, first place of a leaf, hits) for all references whose bound is within a
  /// query's limit. A visit may lower that limit.
  template <class Visit>
  void sweep(Mask active, const Visit& visit) {
    screened_ = 0;
    // Each query's own leaf comes first, since it tightens the limit most.
    for (int home = 0; home < home_count_; ++home) {
      screen(homes_[home], active & at_home_[home], visit);
    }
    const Tree& tree = references.tree;
    std::pair<Index, Mask> stack[64] = {{0, active}};
    for (int depth = 1; depth > 0;) {
      const auto [index, waiting] = stack[--depth];
      const Tree::Node& node = tree.nodes[index];
      const Mask near = within_reach(index, waiting);
      if (near == 0) continue;
      if (node.lower == 0) {
        const Index leaf = node.begin / kPanelWidth;
        screen(leaf, near & ~residents(leaf), visit);
        continue;
      }
      const bool upper_first = dims_ > 0 && points_[node.axis][__builtin_ctzll(near)] >= node.split;
      stack[depth++] = {node.lower + !upper_first, near};
      stack[depth++] = {node.lower + upper_first, near};
    }
    if (panels_ == &references.sketch_panels) return;
    record.screened += screened_;
    record.screenable += __builtin_popcountll(active) * tree.leaves();
  }

  /// The limit that keeps every reference within this true distance of a query.
  float limit_for_distance(int q, double distance) const {
    return squared(widened(q, distance * references.scale));
  }
  /// The limit that keeps every reference as close as one whose bound on all features is `bound`.
  float limit_for_bound(int q, float bound) const {
    const double error = references.bound_error;
    const double most =
        (bound + 6 * error * lengths_[q] * lengths_[q] + kUnderflow) * (1 + 8 * error);
    return squared(widened(q, widened(q, std::sqrt(most))));
  }
  /// A reference whose bound on all features is at most this lies closer than `distance`.
  float sure_bound_for_distance(int q, double distance) const;

  /// The exact distance to a row of the references.
  double distance(int q, Index row) const {
    if (rows[q] == wide_row_) return measure_wide_(wide_view_, 0, references.samples, row);
    return measure_(placed_.queries, rows[q], references.samples, row);
  }
  /// Converts a long float query to double once, ahead of several distances.
  void widen(int q);

  const References& references;
  Record& record;
  const bool is_sketched;
  kernels::QueryBlock tile;
  int count = 0;
  Index rows[kBlockQueries];  // of the queries
  Mask screenable = 0;        // all but those too far away for single precision

 private:
  static constexpr double kUnderflow = 1e-30;

  double widened(int q, double distance) const {
    return distance + 2 * references.point_error * (distance + lengths_[q]);
  }
  static float squared(double distance) {
    return static_cast<float>(std::min<double>(distance * distance + kUnderflow, kNoLimit));
  }

  template <class Visit>
  void screen(Index leaf, Mask active, const Visit& visit) {
    if (active == 0) return;
    screened_ += __builtin_popcountll(active);
    for_each_bit(bound(leaf, active), [&](int q) { visit(q, leaf * kPanelWidth, tile.hits[q]); });
  }
  double standardise(int q, const ArrayView& origin);
  void set_norm(int q, double norm);
  Mask bound(Index leaf, Mask active);
  Mask within_reach(Index node, Mask active) const;
  Mask residents(Index leaf) const;

  const PlacedQueries& placed_;
  const Index dims_;
  Index screened_ = 0;
  const Panels* panels_ = nullptr;  // or null, while they are packed around `pivot_`
  ArrayView pivot_;
  alignas(64) float box_limits_[kBlockQueries];  // meanwhile, the limits about the usual centre
  using Measure = double (*)(const ArrayView&, Index, const ArrayView&, Index);
  Measure measure_ = nullptr, measure_wide_ = nullptr;
  Array<double> wide_;
  ArrayView wide_view_;
  Index wide_row_ = -1;
  alignas(64) float points_[kMostTreeDims][kBlockQueries];
  double lengths_[kBlockQueries];
  Index homes_[kBlockQueries];  // rising
  Mask at_home_[kBlockQueries];
  int home_count_ = 0;
  Array<float> standard_;
  Mask uncentred_ = 0;  // the queries whose rows in `tile` are not their standard coordinates
};

}  // namespace viewfold::search
