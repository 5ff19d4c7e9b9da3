#include "maps/search/nearest.hpp"

#include <algorithm>

namespace viewfold::search {
namespace {

// Up to this many bounds are kept sorted, without branches; more are kept in a heap.
constexpr Index kMostSorted = 32;

/// Measuring a reference costs as much as screening about eight. Past this many, a query is better
/// served by bounds on all features.
Index measuring_budget(const References& references, Index k) {
  return k + std::min<Index>(static_cast<Index>(references.tree.rows.size()) / 8, 512);
}

}  // namespace

NearestSearch::NearestSearch(Block& block, Copies copies, Neighbours& found)
    : block_(block),
      copies_(copies),
      found_(found),
      k_(found.rows.cols()),
      capacity_(2 * k_ + (block.references.has_sketch_panels()
                              ? measuring_budget(block.references, k_)
                              : kPanelWidth)) {}

void NearestSearch::run() {
  if (smallest_.rows() < block_.count) {
    smallest_ = Array<float>({block_.count, k_});
    pending_ = Array<Candidate>({block_.count, capacity_ + kPanelWidth});
  }
  for (int q = 0; q < block_.count; ++q) {
    forget(q);
    if (block_.screenable >> q & 1) continue;
    for (const Index row : block_.references.tree.rows) measure(q, row);
  }
  Mask open = block_.screenable;
  if (block_.references.has_sketch_panels() &&
      8 * k_ <= static_cast<Index>(block_.references.tree.rows.size()) && block_.is_sketched &&
      block_.record.sketches_settle()) {
    open = settle_by_sketches();
  }
  if (open == 0) return;
  block_.use_all_features(open);
  const Mask blurred = shortlist(open, Pass::all_features);
  for_each_bit(open & ~blurred, [&](int q) { settle(q); });
  if (blurred != 0) settle_blurred(blurred);
}

/// Starts afresh on queries that rounding left with too many candidates: around one of them where
/// enough lie together, and otherwise by measuring every candidate.
void NearestSearch::settle_blurred(Mask blurred) {
  constexpr int kLeastGroup = 4;
  constexpr double kGroupRadius = 16;  // in distances to the k-th best
  double worst[kBlockQueries];
  const auto reset_limit = [&](int q) {
    block_.tile.limits[q] = block_.limit_for_distance(q, worst[q]);
  };
  for_each_bit(blurred, [&](int q) {
    worst[q] = found_.distances.row(block_.rows[q])[k_ - 1];
    reset_limit(q);
    forget(q);
  });
  Mask alone = 0;
  for (Mask left = blurred; left != 0;) {
    const int pivot = __builtin_ctzll(left);
    const Mask group =
        block_.queries_around(pivot, left, kGroupRadius * worst[pivot]) | Mask{1} << pivot;
    left &= ~group;
    if (__builtin_popcountll(group) < kLeastGroup) {
      alone |= group;
      continue;
    }
    block_.use_all_features_around(pivot, group);
    for_each_bit(group, reset_limit);
    shortlist(group, Pass::last);
  }
  block_.use_all_features(alone);
  shortlist(alone, Pass::last);
  for_each_bit(blurred, [&](int q) { settle(q); });
}

/// Measures the k references with the nearest sketches, and then all whose sketch is nearer than
/// the worst of those. Returns the queries for which that would be too many.
Mask NearestSearch::settle_by_sketches() {
  const Mask active = block_.screenable;
  float* limits = block_.tile.limits;
  block_.use_sketches();
  shortlist(active, Pass::sketches);
  for_each_bit(active, [&](int q) {
    drop_beyond(q, limits[q]);
    pending_count_[q] = std::min(pending_count_[q], k_);
    limits[q] = Block::kNoLimit;
    settle(q);
  });

  Mask open = 0;
  float kept_limits[kBlockQueries];
  block_.sweep(active, [&](int q, Index first, Mask hits) {
    for_each_bit(hits, [&](int j) {
      pending_.row(q)[pending_count_[q]++] = {block_.tile.bounds[q][j],
                                              block_.references.tree.rows[first + j]};
    });
    if (pending_count_[q] <= capacity_) return;
    open |= Mask{1} << q;
    kept_limits[q] = std::exchange(limits[q], Block::kFinished);
  });
  for_each_bit(active & ~open, [&](int q) { settle(q, k_); });
  for_each_bit(open, [&](int q) {
    forget(q);
    limits[q] = kept_limits[q];
  });
  block_.record.settled += __builtin_popcountll(active & ~open);
  block_.record.unsettled += __builtin_popcountll(open);
  return open;
}

/// Collects the references with the k smallest bounds. On all features it also collects those that
/// rounding leaves in doubt, so that the k nearest are among them. Unless the pass is the last,
/// it gives up on queries that keep having too many, and returns them.
Mask NearestSearch::shortlist(Mask active, Pass pass) {
  const bool on_all_features = pass != Pass::sketches;
  Mask overflowed = 0, blurred = 0;
  const std::vector<Index>& rows = block_.references.tree.rows;
  for_each_bit(active, [&](int q) { std::fill_n(smallest_.row(q), k_, Block::kNoLimit); });
  block_.sweep(active, [&](int q, Index first, Mask hits) {
    const float* bounds = block_.tile.bounds[q];
    float& limit = block_.tile.limits[q];
    const auto tighten = [&](float kth) {
      limit =
          std::min(limit, on_all_features ? block_.limit_for_bound(q, kth) : std::max(kth, 0.0f));
    };
    // If the whole leaf is within the limit, its own k best set a new one before any is listed.
    const auto count = static_cast<int>(std::min<Index>(kPanelWidth, rows.size() - first));
    if (k_ < count && hits == (Mask{1} << count) - 1) {
      with_isa([&](auto isa) {
        tighten(kernels::Screen<isa>::kth_smallest(bounds, count, static_cast<int>(k_)));
        hits &= kernels::Screen<isa>::at_most(bounds, limit);
      });
    }
    float* smallest = smallest_.row(q);
    Candidate* next = pending_.row(q) + pending_count_[q];
    for_each_bit(hits, [&](int j) {
      push_bound(smallest, bounds[j]);
      *next++ = {bounds[j], rows[first + j]};
    });
    pending_count_[q] = next - pending_.row(q);
    tighten(smallest[0]);
    if (pending_count_[q] <= capacity_) return;
    drop_beyond(q, limit);
    if (pending_count_[q] <= (k_ + capacity_) / 2) return;
    // Single precision cannot tell these apart.
    on_all_features ? settle(q) : void(pending_count_[q] = k_);
    const Mask bit = Mask{1} << q;
    if (pass == Pass::all_features && (overflowed & bit) != 0 && found_count_[q] == k_) {
      blurred |= bit;
      limit = Block::kFinished;
    }
    overflowed |= bit;
  });
  return blurred;
}

/// Replaces the largest of the k smallest bounds, which stands first.
void NearestSearch::push_bound(float* smallest, float bound) const {
  if (k_ <= kMostSorted) {
    for (Index i = 0; i + 1 < k_; ++i) {
      smallest[i] = std::min(smallest[i], std::max(smallest[i + 1], bound));
    }
    smallest[k_ - 1] = std::min(smallest[k_ - 1], bound);
  } else if (bound < smallest[0]) {
    std::pop_heap(smallest, smallest + k_);
    smallest[k_ - 1] = bound;
    std::push_heap(smallest, smallest + k_);
  }
}

void NearestSearch::drop_beyond(int q, float limit) {
  Candidate* pending = pending_.row(q);
  Index kept = 0;
  for (Index i = 0; i < pending_count_[q]; ++i) {
    pending[kept] = pending[i];
    kept += pending[i].bound <= limit;
  }
  pending_count_[q] = kept;
}

/// Measures the pending references that can still win, the most promising first. They
/// may include the `known` best so far.
void NearestSearch::settle(int q, Index known) {
  float& limit = block_.tile.limits[q];
  drop_beyond(q, limit);
  Candidate* begin = pending_.row(q);
  Candidate* end = begin + std::exchange(pending_count_[q], 0);
  if (end - begin > k_ || k_ > kMostSorted) {
    std::sort(begin, end, [](const Candidate& a, const Candidate& b) { return a.bound < b.bound; });
  }
  if (end - begin > known + 2) block_.widen(q);
  const Index* best = found_.rows.row(block_.rows[q]);
  const double* worst = found_.distances.row(block_.rows[q]) + k_ - 1;
  for (; begin != end; ++begin) {
    if (begin->bound > limit) continue;
    const Index* best_end = best + std::min(known, found_count_[q]);
    if (std::find(best, best_end, begin->row) != best_end) continue;
    measure(q, begin->row);
    if (found_count_[q] == k_) limit = std::min(limit, block_.limit_for_distance(q, *worst));
  }
}

/// Enters a reference and its copies among the query's best, which stay sorted.
void NearestSearch::measure(int q, Index row) {
  const double distance = block_.distance(q, row);
  Index* rows = found_.rows.row(block_.rows[q]);
  double* distances = found_.distances.row(block_.rows[q]);
  const auto beats = [&](Index i) {
    return distance < distances[i] || (distance == distances[i] && row < rows[i]);
  };
  do {
    if (found_count_[q] == k_ && !beats(k_ - 1)) return;
    found_count_[q] = std::min(found_count_[q] + 1, k_);
    Index place = found_count_[q] - 1;
    for (; place > 0 && beats(place - 1); --place) {
      rows[place] = rows[place - 1];
      distances[place] = distances[place - 1];
    }
    rows[place] = row;
    distances[place] = distance;
  } while (copies_ == Copies::listed && (row = block_.references.next_copy[row]) != 0);
}

void NearestSearch::forget(int q) { pending_count_[q] = found_count_[q] = 0; }

}  // namespace viewfold::search
