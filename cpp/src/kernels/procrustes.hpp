// Passes over many shapes that fit each to one reference. Shapes are read in place; sums over
// landmarks run along the vectors, and the small problems are solved one shape to a lane.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

enum class Fit { similarity, rigid, affine_data, affine_reference };

/// The columns of ShapeSet::outlines. All are weighted, over a shape's visible landmarks. The
/// centroid is origin + shift, where the origin is a landmark: the sum itself would be rounded for
/// a shape that lies far away.
enum Outline { kOrigin, kShift = 3, kSquaredSize = 6, kMass, kHidden, kOutlineSize };

struct ShapeSet {
  const void* points;  // (count, landmarks, dims)
  bool is_float;
  Index count, landmarks, dims;
  Index step;              // landmarks, rounded up to a multiple of kMostLanes
  const double* weights;   // (step), padded with zeros
  const double* outlines;  // (count, kOutlineSize)
  bool has_gaps;           // a landmark is missing if any of its coordinates is NaN
};

/// Shapes begin, begin + stride, ... below end.
struct ShapeRange {
  Index begin, end, stride;
};

struct FitTarget {
  Fit fit;
  bool may_reflect;
  const double* points;    // (dims, step), padded with zeros
  const double* weighted;  // the same times the weights
  double centroid[3];      // of all landmarks
  double scatter[9];       // about that centroid
};

/// Up to a constant, the cost of shape x at landmark j is m_j' G m_j - 2 m_j' (B (x_j - c) + G u),
/// where c and u are the centroids of x and of the reference m over what x shows. G is the identity
/// and B the transform of x, except in data space: there G = A'A and B = A', with x near A m.
/// Matrices here and in FitTarget are 3x3 by rows, also in 2-D.
struct FitTotals {
  double shown;       // the sum of the reference's squared size over what each shape shows
  double explained;   // the sum of <B, H>, where H is the cross-covariance of m and x
  double metric[9];   // the sum of G
  double stretch[9];  // the sum of G / trace(G)
  double turn[2][9];  // the sums of B / |B| where B keeps handedness, and where it mirrors
  double mirrored;    // how many mirror
};

/// The rows of the sums for each landmark: B (x - c); then with gaps G u, and G or its upper
/// triangle by rows.
constexpr Index sum_rows(Index dims, bool has_gaps, Fit fit) {
  return !has_gaps ? dims : 2 * dims + (fit == Fit::affine_data ? dims * (dims + 1) / 2 : 1);
}

/// Each has one item for every shape of the set.
struct FitOutput {
  void* aligned;  // of the set's type
  double* linear;
  double* translations;
  double* distances;  // NaN where an affine transform is not determined
};

/// How many shapes are unpacked at a time: they must stay in the second-level cache.
constexpr Index most_staged(Index step) {
  const Index fitting = 4096 / step;
  return fitting < 1 ? 1 : fitting < kMostLanes<double> ? fitting : kMostLanes<double>;
}

/// The numbers that `scratch` holds.
constexpr Index fit_scratch(Index dims, Index step) {
  return most_staged(step) * (dims + 1) * step;
}

template <Isa>
struct Procrustes {
  static void outline(const ShapeSet& set, ShapeRange range, double* outlines);

  /// Adds to `sums`, which is (sum_rows, step), and to `totals`.
  static void survey(const ShapeSet& set, ShapeRange range, const FitTarget& target, double* sums,
                     FitTotals& totals, double* scratch);

  /// The range has a stride of one.
  static void place(const ShapeSet& set, ShapeRange range, const FitTarget& target,
                    const FitOutput& output, double* scratch);

  /// The nearest rotations to (count, dims, dims) matrices.
  static void rotations(const double* matrices, Index count, Index dims, bool may_reflect,
                        double* nearest);
};

}  // namespace viewfold::kernels
