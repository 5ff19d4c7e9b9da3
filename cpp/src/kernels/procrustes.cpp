#include "kernels/procrustes.hpp"

#include "kernels/procrustes_batch.hpp"

namespace viewfold::kernels {
namespace {

/// Measured from this landmark, a collapsed shape has a size of exactly zero.
template <int d, class T>
void first_usable_point(const ShapeSet& set, Index shape, double* origin) {
  const T* point = static_cast<const T*>(set.points) + shape * set.landmarks * d;
  for (Index j = 0; j < set.landmarks; ++j, point += d) {
    bool is_usable = set.weights[j] > 0;
    VIEWFOLD_EACH(a, d) is_usable &= point[a] == point[a];
    if (!is_usable) continue;
    VIEWFOLD_EACH(a, d) origin[a] = point[a];
    return;
  }
  VIEWFOLD_EACH(a, d) origin[a] = 0;
}

template <int d, class T>
void outline_shapes(const ShapeSet& set, ShapeRange range, double* outlines) {
  Doubles sums[kOutlineSize][kWidth] = {};
  for (Index first = range.begin; first < range.end; first += kWidth) {
    const Index count = range.end - first < kWidth ? range.end - first : kWidth;
    for (Index lane = 0; lane < count; ++lane) {
      double* origin = outlines + (first + lane) * kOutlineSize + kOrigin;
      first_usable_point<d, T>(set, first + lane, origin);
      LaneVector<d> sum{};
      Doubles squares{}, mass{}, seen{};
      for_each_point<d, true, T>(set, first + lane, repeated<d>(origin), LaneVector<d>{},
                                 [&](Index j, const LaneVector<d>& point, Doubles visible)
                                     __attribute__((always_inline)) {
                                       const Doubles weight = load(set.weights + j);
                                       sum = sum + weight * point;
                                       squares += weight * inner(point, point);
                                       mass += weight * visible;
                                       seen += visible;
                                     });
      VIEWFOLD_EACH(a, d) sums[kShift + a][lane] = sum[a];
      sums[kSquaredSize][lane] = squares;
      sums[kMass][lane] = mass;
      sums[kHidden][lane] = seen;
    }
    const Doubles mass = sum_each(sums[kMass]), per_mass = reciprocal(mass);
    LaneVector<d> shift;
    VIEWFOLD_EACH(a, d) shift[a] = per_mass * sum_each(sums[kShift + a]);
    const Doubles squared_size = sum_each(sums[kSquaredSize]) - mass * inner(shift, shift);
    const Doubles hidden = static_cast<double>(set.landmarks) - sum_each(sums[kHidden]);
    for (Index lane = 0; lane < count; ++lane) {
      double* outline = outlines + (first + lane) * kOutlineSize;
      VIEWFOLD_EACH(a, d) outline[kShift + a] = shift[a][lane];
      outline[kSquaredSize] = squared_size[lane];
      outline[kMass] = mass[lane];
      outline[kHidden] = hidden[lane];
    }
  }
}

/// Adds one shape's B (x - c) to the first rows of `sums`, and where the shape is visible its
/// `tallies` to the others.
template <int d, int extra>
VIEWFOLD_INLINE void add_shape(const ShapeSet& set, const FitBatch<d>& batch, Index lane,
                               const Doubles* tallies, double* sums) {
  const Index step = set.step, landmarks = set.landmarks;
  const double* rows = batch.staged(lane);
  const LaneMatrix<d> pull = repeated(batch.pull, lane);
  Doubles tally[extra + 1];
  VIEWFOLD_EACH(k, extra) tally[k] = broadcast(tallies[k][lane]);
  for (Index j = 0; j < landmarks; j += kWidth) {
    const LaneVector<d> point = load_axes<d>(rows + j, step);
    VIEWFOLD_EACH(a, d) {
      Doubles sum = load(sums + a * step + j);
      VIEWFOLD_EACH(b, d) sum += pull[a][b] * point[b];
      store(sums + a * step + j, sum);
    }
    if constexpr (extra > 0) {
      const Doubles visible = load(rows + d * step + j);
      VIEWFOLD_EACH(k, extra) {
        double* sum = sums + (d + k) * step + j;
        store(sum, load(sum) + visible * tally[k]);
      }
    }
  }
}

template <int d, int extra>
void add_batch(const ShapeSet set, const FitBatch<d>& batch, const Doubles* tallies, double* sums) {
  for (Index lane = 0, count = batch.count; lane < count; ++lane) {
    add_shape<d, extra>(set, batch, lane, tallies, sums);
  }
}

template <int d>
void add_lanes(const LaneMatrix<d>& lanes, double (&total)[9]) {
  VIEWFOLD_EACH(a, d) VIEWFOLD_EACH(b, d) total[3 * a + b] += sum_lanes(lanes[a][b]);
}

template <int d>
void survey_shapes(const ShapeSet& set, ShapeRange range, const FitTarget& target, double* sums,
                   FitTotals& totals, double* scratch) {
  constexpr int kFullTally = sum_rows(d, true, Fit::affine_data) - d;
  const bool is_in_data_space = target.fit == Fit::affine_data;
  Doubles shown{}, explained{}, mirrored{};
  LaneMatrix<d> metrics{}, stretches{}, turns[2] = {};
  for (FitBatch<d> batch(set, target, scratch); batch.fit_next(range);) {
    const Doubles used =
        lane_numbers() < static_cast<double>(batch.count) ? broadcast(1.0) : Doubles{};
    const LaneMatrix<d> metric =
        is_in_data_space ? times_transposed(batch.pull, batch.pull) : LaneMatrix<d>::identity();
    const LaneMatrix<d> turn = target.fit == Fit::rigid
                                   ? broadcast(1 / __builtin_sqrt(d)) * batch.pull
                                   : unit_norm(batch.pull);
    const Doubles mirrors = turn.determinant() < 0 ? used : Doubles{};
    const Doubles per_trace = is_in_data_space ? used * reciprocal(metric.trace()) : used / d;
    shown += used * batch.shown;
    explained += used * inner(batch.pull, batch.cross);
    mirrored += mirrors;
    VIEWFOLD_EACH(a, d) {
      metrics[a] = metrics[a] + used * metric[a];
      stretches[a] = stretches[a] + per_trace * metric[a];
      turns[0][a] = turns[0][a] + (used - mirrors) * turn[a];
      turns[1][a] = turns[1][a] + mirrors * turn[a];
    }

    Doubles tallies[kFullTally];
    int filled = 0;
    VIEWFOLD_EACH(a, d) tallies[filled++] = inner(metric[a], batch.anchor);
    VIEWFOLD_EACH(a, d) for (int b = a; b < d; ++b) tallies[filled++] = metric[a][b];
    if (!set.has_gaps) {
      add_batch<d, 0>(set, batch, tallies, sums);
    } else if (is_in_data_space) {
      add_batch<d, kFullTally>(set, batch, tallies, sums);
    } else {
      add_batch<d, d + 1>(set, batch, tallies, sums);
    }
  }
  totals.shown += sum_lanes(shown);
  totals.explained += sum_lanes(explained);
  totals.mirrored += sum_lanes(mirrored);
  add_lanes(metrics, totals.metric);
  add_lanes(stretches, totals.stretch);
  add_lanes(turns[0], totals.turn[0]);
  add_lanes(turns[1], totals.turn[1]);
}

/// Writes one aligned shape, and returns its squared residual, yet to be added across the lanes.
/// The last vector may spill into the `room` numbers from `aligned` on.
template <int d, class T>
Doubles write_shape(const ShapeSet& set, const FitTarget& target, const FitBatch<d>& batch,
                    const LaneMatrix<d>& linears, Index lane, T* aligned, Index room) {
  const Index step = set.step, landmarks = set.landmarks;
  const bool has_gaps = set.has_gaps, is_in_data_space = target.fit == Fit::affine_data;
  const double *rows = batch.staged(lane), *reference = target.points, *weights = set.weights;
  const LaneMatrix<d> linear = repeated(linears, lane);
  const LaneMatrix<d> back = repeated(batch.pull, lane).transposed();
  const LaneVector<d> anchor = repeated(batch.anchor, lane);
  Doubles squares{};
  for (Index j = 0; j < landmarks; j += kWidth) {
    LaneVector<d> point = linear * load_axes<d>(rows + j, step) + anchor;
    LaneVector<d> residual = point - load_axes<d>(reference + j, step);
    if (is_in_data_space) residual = back * residual;
    Doubles weight = load(weights + j);
    if (has_gaps) {
      const Doubles visible = load(rows + d * step + j);
      weight *= visible;
      VIEWFOLD_EACH(a, d) point[a] = visible > 0 ? point[a] : broadcast(__builtin_nan(""));
    }
    squares += weight * inner(residual, residual);
    if ((j + kWidth) * d <= room) {
      store_points(aligned + j * d, point.at);
    } else {
      T last[d * kWidth];
      store_points(last, point.at);
      std::memcpy(aligned + j * d, last, (landmarks - j) * d * sizeof(T));
    }
  }
  return squares;
}

template <int d>
void place_shapes(const ShapeSet& set, ShapeRange range, const FitTarget& target,
                  const FitOutput& output, double* scratch) {
  const Index size = set.landmarks * d;
  Doubles squares[kWidth] = {};
  Index shape = range.begin;
  for (FitBatch<d> batch(set, target, scratch); batch.fit_next(range);) {
    LaneMatrix<d> linear = batch.pull;
    Doubles is_determined = batch.is_determined;
    if (target.fit == Fit::affine_data) {  // the inverse of A
      constexpr double kLeastVolume = 1e-12;
      const Doubles per_norm = reciprocal(root(inner(linear, linear)));
      const LaneMatrix<d> unit = per_norm * linear;
      const Doubles volume = unit.determinant();
      is_determined = abs(volume) > kLeastVolume ? is_determined : Doubles{};
      linear = (per_norm / volume) * unit.cofactors();
    }
    for (Index lane = 0; lane < batch.count; ++lane) {
      const Index at = (shape + lane) * size, room = range.end * size - at;
      squares[lane] = set.is_float ? write_shape(set, target, batch, linear, lane,
                                                 static_cast<float*>(output.aligned) + at, room)
                                   : write_shape(set, target, batch, linear, lane,
                                                 static_cast<double*>(output.aligned) + at, room);
    }
    const LaneVector<d> translation = batch.anchor - linear * batch.centroid;
    const Doubles residual = root(sum_each(squares));
    const Doubles fitted = root(max(inner(batch.pull, batch.cross), Doubles{}));
    for (Index lane = 0; lane < batch.count; ++lane, ++shape) {
      VIEWFOLD_EACH(a, d) {
        VIEWFOLD_EACH(b, d) output.linear[(shape * d + a) * d + b] = linear[a][b][lane];
        output.translations[shape * d + a] = translation[a][lane];
      }
      // The residual and the fitted shape are the sine and the cosine of the shape distance.
      const double distance = target.fit == Fit::similarity
                                  ? __builtin_atan2(residual[lane], fitted[lane])
                                  : residual[lane];
      output.distances[shape] = is_determined[lane] > 0 ? distance : __builtin_nan("");
    }
  }
}

template <int d>
void nearest_rotations(const double* matrices, Index count, bool may_reflect, double* nearest) {
  for (Index first = 0; first < count; first += kWidth) {
    const Index size = (count - first < kWidth ? count - first : kWidth) * d * d;
    LaneMatrix<d> lanes{};
    for (Index k = 0; k < size; ++k) lanes[k / d % d][k % d][k / (d * d)] = *matrices++;
    lanes = best_rotation(lanes, may_reflect);
    for (Index k = 0; k < size; ++k) *nearest++ = lanes[k / d % d][k % d][k / (d * d)];
  }
}

}  // namespace

template <Isa isa>
void Procrustes<isa>::outline(const ShapeSet& set, ShapeRange range, double* outlines) {
  const auto in_2d = set.is_float ? outline_shapes<2, float> : outline_shapes<2, double>;
  const auto in_3d = set.is_float ? outline_shapes<3, float> : outline_shapes<3, double>;
  (set.dims == 2 ? in_2d : in_3d)(set, range, outlines);
}

template <Isa isa>
void Procrustes<isa>::survey(const ShapeSet& set, ShapeRange range, const FitTarget& target,
                             double* sums, FitTotals& totals, double* scratch) {
  (set.dims == 2 ? survey_shapes<2> : survey_shapes<3>)(set, range, target, sums, totals, scratch);
}

template <Isa isa>
void Procrustes<isa>::place(const ShapeSet& set, ShapeRange range, const FitTarget& target,
                            const FitOutput& output, double* scratch) {
  (set.dims == 2 ? place_shapes<2> : place_shapes<3>)(set, range, target, output, scratch);
}

template <Isa isa>
void Procrustes<isa>::rotations(const double* matrices, Index count, Index dims, bool may_reflect,
                                double* nearest) {
  (dims == 2 ? nearest_rotations<2> : nearest_rotations<3>)(matrices, count, may_reflect, nearest);
}

template struct Procrustes<kIsa>;

}  // namespace viewfold::kernels
