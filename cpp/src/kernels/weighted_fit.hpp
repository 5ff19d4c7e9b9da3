// Penalised least squares for many 2-D shapes at once, one in each lane, that share orthonormal
// axes and differ in their landmarks' weights.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

struct WeightedSystems {
  /// A, which is (2 * landmarks, step) with orthonormal columns, and zeros past the first `size`.
  const double* axes;
  /// P, which is (size).
  const double* penalties;
  Index landmarks, size, step;
};

/// How many landmarks' terms are added at a time.
inline constexpr Index kLandmarksAtOnce = 64;
inline constexpr Index kMostSystems = 3 * kMostLanes<double>;

template <Isa>
struct WeightedFit {
  /// Solves (A^T W A + P) x = b for `count` <= kMostSystems shapes. `weights` is (count,
  /// landmarks). `sides` is (count, step), and holds each b before and x after: NaN if the system
  /// is singular. With `count` rounded up to kMostLanes, `scratch` is aligned and holds
  /// count * (size + 3) * (step + 1) + kLandmarksAtOnce * (step + kMostSystems) numbers.
  static void solve(WeightedSystems systems, const double* weights, Index count, double* sides,
                    double* scratch);
};

}  // namespace viewfold::kernels
