// A vector's worth of shapes, unpacked and fitted to the reference.
#pragma once

#include "kernels/lane_rotation.hpp"
#include "kernels/procrustes.hpp"

namespace viewfold::kernels {
inline namespace VIEWFOLD_ISA {

template <int d>
VIEWFOLD_INLINE LaneVector<d> load_axes(const double* rows, Index step) {
  LaneVector<d> point;
  VIEWFOLD_EACH(a, d) point[a] = load(rows + a * step);
  return point;
}

template <int d>
VIEWFOLD_INLINE LaneVector<d> repeated(const double* values) {
  LaneVector<d> point;
  VIEWFOLD_EACH(a, d) point[a] = broadcast(values[a]);
  return point;
}

/// One lane's value in every lane.
template <int d>
VIEWFOLD_INLINE LaneVector<d> repeated(const LaneVector<d>& v, Index lane) {
  LaneVector<d> point;
  VIEWFOLD_EACH(a, d) point[a] = broadcast(v[a][lane]);
  return point;
}

template <int d>
VIEWFOLD_INLINE LaneMatrix<d> repeated(const LaneMatrix<d>& m, Index lane) {
  LaneMatrix<d> copies;
  VIEWFOLD_EACH(a, d) copies[a] = repeated(m[a], lane);
  return copies;
}

inline constexpr Index kPrefetchBytes = 16384;

/// Calls visit(j, point - origin - shift, visible) on the landmarks, a vector at a time from j on.
/// Both are zero for what is missing or past the end.
template <int d, bool has_gaps, class T, class Visit>
VIEWFOLD_INLINE void for_each_point(const ShapeSet& set, Index shape, const LaneVector<d>& origin,
                                    const LaneVector<d>& shift, Visit&& visit) {
  const Index landmarks = set.landmarks;
  const T* points = static_cast<const T*>(set.points) + shape * landmarks * d;
  const auto read = [&](Index j, const T* from, Doubles visible,
                        bool is_masked) __attribute__((always_inline)) {
    LaneVector<d> point;
    load_points(from, point.at);
    constexpr int kLines = (d * kWidth * sizeof(T) + 63) / 64;
    VIEWFOLD_EACH(line, kLines) prefetch(from, (kPrefetchBytes + 64 * line) / sizeof(T));
    if constexpr (has_gaps) {
      VIEWFOLD_EACH(a, d) visible = point[a] == point[a] ? visible : Doubles{};
    }
    point = point - origin - shift;
    visit(j, is_masked ? where(visible > 0, point, LaneVector<d>{}) : point, visible);
  };
  Index j = 0;
  for (; j + kWidth <= landmarks; j += kWidth) read(j, points + j * d, broadcast(1.0), has_gaps);
  if (j == landmarks) return;
  // The last vector runs on into the next shape, unless the array ends first.
  T spare[d * kWidth];
  const T* last = points + j * d;
  if (j + kWidth > (set.count - shape) * landmarks) {
    std::memset(spare, 0, sizeof spare);
    std::memcpy(spare, last, (landmarks - j) * d * sizeof(T));
    last = spare;
  }
  const auto left = static_cast<double>(landmarks - j);
  read(j, last, lane_numbers() < left ? broadcast(1.0) : Doubles{}, true);
}

template <int d>
class FitBatch {
 public:
  FitBatch(const ShapeSet& set, const FitTarget& target, double* scratch)
      : set_(set),
        target_(target),
        scratch_(scratch),
        capacity_(min<Index>(most_staged(set.step), kWidth)) {
    VIEWFOLD_EACH(a, d) scatter_[a] = repeated<d>(target.scatter + 3 * a);
    shown = scatter_.trace();
    anchor = repeated<d>(target.centroid);
  }

  /// Fits as many shapes from the front of `range` as a batch holds, and removes them from it.
  /// Returns false if there were none.
  bool fit_next(ShapeRange& range) {
    if (set_.has_gaps) {
      set_.is_float ? take<true, float>(range) : take<true, double>(range);
    } else {
      set_.is_float ? take<false, float>(range) : take<false, double>(range);
    }
    if (count > 0) solve();
    return count > 0;
  }

  /// A shape's centred coordinates as (d, step), then with gaps a row of 1 where it is visible.
  double* staged(Index lane) const { return scratch_ + lane * (d + 1) * set_.step; }

  Index count = 0;
  LaneVector<d> centroid{}, anchor;  // c and u of FitTotals
  LaneMatrix<d> cross, pull;         // H and B
  Doubles squared_size{}, shown, is_determined;

 private:
  template <bool has_gaps, class T>
  void take(ShapeRange& range) {
    const Index stride = range.stride, end = range.end;
    Index lane = 0, shape = range.begin;
    for (; lane < capacity_ && shape < end; ++lane, shape += stride) {
      unpack<has_gaps, T>(shape, lane);
      if (has_gaps) add_up_shown_reference(lane);
      if (target_.fit == Fit::affine_reference) {
        add_up_scatter([&](Index j) { return load(set_.weights + j); }, staged(lane), lane);
      }
    }
    count = lane;
    range.begin = shape;
  }

  template <bool has_gaps, class T>
  VIEWFOLD_INLINE void unpack(Index shape, Index lane) {
    const double* outline = set_.outlines + shape * kOutlineSize;
    VIEWFOLD_EACH(a, d) outlines_[a][lane] = outline[kOrigin + a] + outline[kShift + a];
    outlines_[d][lane] = outline[kSquaredSize];
    outlines_[d + 1][lane] = outline[kMass];
    const Index step = set_.step;
    const double* weighted = target_.weighted;
    double* rows = staged(lane);
    LaneMatrix<d> sums{};
    for_each_point<d, has_gaps, T>(
        set_, shape, repeated<d>(outline + kOrigin), repeated<d>(outline + kShift),
        [&](Index j, const LaneVector<d>& point, Doubles visible) __attribute__((always_inline)) {
          VIEWFOLD_EACH(a, d) sums[a] = sums[a] + load(weighted + a * step + j) * point;
          VIEWFOLD_EACH(a, d) store(rows + a * step + j, point[a]);
          if constexpr (has_gaps) store(rows + d * step + j, visible);
        });
    VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, d) cross_sums_[a][b][lane] = sums[a][b];
  }

  VIEWFOLD_INLINE void add_up_shown_reference(Index lane) {
    const double* visible = staged(lane) + d * set_.step;
    LaneVector<d> sum{};
    Doubles squares{};
    for (Index j = 0; j < set_.landmarks; j += kWidth) {
      const auto weighted = load(visible + j) * load_axes<d>(target_.weighted + j, set_.step);
      sum = sum + weighted;
      squares += inner(weighted, load_axes<d>(target_.points + j, set_.step));
    }
    VIEWFOLD_EACH(a, d) shown_sums_[a][lane] = sum[a];
    shown_sums_[d][lane] = squares;
    if (target_.fit == Fit::affine_data) {
      add_up_scatter([&](Index j) { return load(visible + j) * load(set_.weights + j); },
                     target_.points, lane);
    }
  }

  template <class Weight>
  void add_up_scatter(const Weight& weight, const double* rows, Index lane) {
    LaneMatrix<d> sums{};
    for (Index j = 0; j < set_.landmarks; j += kWidth) {
      const LaneVector<d> point = load_axes<d>(rows + j, set_.step), weighted = weight(j) * point;
      VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, a + 1) sums[a][b] += weighted[a] * point[b];
    }
    VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, a + 1) scatter_sums_[a][b][lane] = sums[a][b];
  }

  void solve() {
    VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, d) cross[a][b] = sum_each(cross_sums_[a][b]);
    VIEWFOLD_EACH(a, d) centroid[a] = load(outlines_[a]);
    squared_size = load(outlines_[d]);
    const Doubles mass = load(outlines_[d + 1]);
    if (set_.has_gaps) {
      const Doubles per_mass = reciprocal(mass);
      VIEWFOLD_EACH(a, d) anchor[a] = per_mass * sum_each(shown_sums_[a]);
      shown = sum_each(shown_sums_[d]) - mass * inner(anchor, anchor);
    }
    switch (target_.fit) {
      case Fit::similarity:
      case Fit::rigid:
        pull = best_rotation(cross, target_.may_reflect);
        if (target_.fit == Fit::similarity) {
          pull = inner(pull, cross) * reciprocal(squared_size) * pull;
        }
        is_determined = broadcast(1.0);
        break;
      case Fit::affine_reference:
        is_determined = divide(cross, summed_scatter(), pull);
        break;
      case Fit::affine_data:
        if (set_.has_gaps) {
          scatter_ = summed_scatter();
          VIEWFOLD_EACH(a, d) scatter_[a] = scatter_[a] - mass * anchor[a] * anchor;
        }
        is_determined = divide(cross.transposed(), scatter_, pull);
        pull = pull.transposed();
    }
  }

  LaneMatrix<d> summed_scatter() const {
    LaneMatrix<d> sums;
    VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, a + 1) {
      sums[a][b] = sums[b][a] = sum_each(scatter_sums_[a][b]);
    }
    return sums;
  }

  const ShapeSet set_;
  const FitTarget& target_;
  double* const scratch_;
  const Index capacity_;
  LaneMatrix<d> scatter_;                // of the reference
  double outlines_[d + 2][kWidth] = {};  // centroid, squared size and mass
  // The last axis is the shape. Each vector has yet to be added across its lanes.
  Doubles cross_sums_[d][d][kWidth] = {};
  Doubles scatter_sums_[d][d][kWidth] = {};
  Doubles shown_sums_[d + 1][kWidth] = {};
};

}  // namespace VIEWFOLD_ISA
}  // namespace viewfold::kernels
