// The rotation R that maximises <R, H>, for one matrix H in each lane. It is a true rotation for
// any H, of whatever rank. With `may_reflect` it is a reflection where that is clearly better.
#pragma once

#include "kernels/lane_matrix.hpp"

namespace viewfold::kernels {
inline namespace VIEWFOLD_ISA {

/// A flat shape fits its mirror image equally well; rounding must not decide to reflect it.
inline constexpr double kLeastGainOfReflecting = 1e-12;

VIEWFOLD_INLINE LaneMatrix<2> best_rotation(const LaneMatrix<2>& h, bool may_reflect) {
  LaneVector<2> column{{h[0][0] + h[1][1], h[1][0] - h[0][1]}};
  Doubles sign = broadcast(1.0);
  if (may_reflect) {
    const LaneVector<2> mirrored{{h[0][0] - h[1][1], h[1][0] + h[0][1]}};
    const auto reflects =
        inner(mirrored, mirrored) > (1 + kLeastGainOfReflecting) * inner(column, column);
    column = where(reflects, mirrored, column);
    sign = reflects ? -sign : sign;
  }
  const Doubles length = root(inner(column, column));
  column = where(length > 0, (1 / length) * column, LaneMatrix<2>::identity()[0]);
  return {{{{column[0], -sign * column[1]}}, {{column[1], sign * column[0]}}}};
}

/// One-sided Jacobi SVD. Unlike a quaternion's characteristic polynomial, it loses nothing at
/// half-turns or on long, thin shapes.
class LaneSvd {
 public:
  /// `h` has a norm of one or zero.
  VIEWFOLD_INLINE explicit LaneSvd(const LaneMatrix<3>& h) : rows(h) {
    constexpr int kMostSweeps = 16;
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      Doubles moved = orthogonalise(0, 1);
      moved = max(moved, orthogonalise(0, 2));
      moved = max(moved, orthogonalise(1, 2));
      if (sum_lanes(moved) == 0) break;
    }
    sort(0, 1);
    sort(1, 2);
    sort(0, 1);
  }

  /// rows = turns * h, where the rows are orthogonal and falling in length, and `turns` is a
  /// rotation.
  LaneMatrix<3> rows, turns = LaneMatrix<3>::identity();

 private:
  VIEWFOLD_INLINE Doubles orthogonalise(int p, int q) {
    const Doubles first = inner(rows[p], rows[p]), second = inner(rows[q], rows[q]);
    const Doubles overlap = 2 * inner(rows[p], rows[q]), gap = first - second;
    const auto is_open = overlap * overlap > 1e-29 * first * second + 1e-80;
    const Doubles moved = is_open ? broadcast(1.0) : Doubles{};
    if (sum_lanes(moved) == 0) return moved;
    const Doubles along = abs(gap) + root(gap * gap + overlap * overlap);
    const Doubles scale = 1 / root(along * along + overlap * overlap);
    const Doubles cosine = is_open ? scale * along : broadcast(1.0);
    const Doubles sine = is_open ? scale * (gap < 0 ? -overlap : overlap) : Doubles{};
    turn(p, q, cosine, sine);
    return moved;
  }

  VIEWFOLD_INLINE void sort(int p, int q) {
    const auto swaps = inner(rows[p], rows[p]) < inner(rows[q], rows[q]);
    const Doubles sine = swaps ? broadcast(1.0) : Doubles{};
    turn(p, q, 1 - sine, sine);
  }

  VIEWFOLD_INLINE void turn(int p, int q, Doubles cosine, Doubles sine) {
    const LaneVector<3> row = rows[p], axis = turns[p];
    rows[p] = cosine * row + sine * rows[q];
    rows[q] = cosine * rows[q] - sine * row;
    turns[p] = cosine * axis + sine * turns[q];
    turns[q] = cosine * turns[q] - sine * axis;
  }
};

inline LaneMatrix<3> best_rotation(const LaneMatrix<3>& h, bool may_reflect) {
  const auto unit = [](const LaneVector<3>& v) { return (1 / root(inner(v, v))) * v; };
  const LaneSvd svd(unit_norm(h));
  const auto& [rows, turns] = svd;

  // Where H leaves an axis open, as a collinear shape does, take one that turns little.
  LaneMatrix<3> axes;
  axes[0] = unit(where(inner(rows[0], rows[0]) > 0, rows[0], turns[0]));
  const auto across = [&](const LaneVector<3>& v) { return v - inner(v, axes[0]) * axes[0]; };
  LaneVector<3> spare = across(turns[1]);
  spare = where(inner(spare, spare) > 0.1, spare, across(turns[2]));
  axes[1] = unit(where(inner(rows[1], rows[1]) > 1e-30, across(rows[1]), spare));
  axes[2] = cross(axes[0], axes[1]);
  if (may_reflect) {
    const auto reflects = inner(axes[2], rows[2]) < -kLeastGainOfReflecting;
    axes[2] = where(reflects, broadcast(-1.0) * axes[2], axes[2]);
  }
  return times_transposed(turns.transposed(), axes.transposed());
}

}  // namespace VIEWFOLD_ISA
}  // namespace viewfold::kernels
