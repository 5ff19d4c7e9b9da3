#include "shapes/alignment/affine.hpp"

#include <cmath>

#include "shapes/alignment/refinement.hpp"

namespace viewfold::alignment {
namespace {

/// Each row's mean, over the shapes, of the affine function of the shape that fits it best.
Axes mean_projection(const Axes& rows, const Specimens& specimens) {
  return rows + slope_at(rows, specimens, {Fit::affine_reference}).step;
}

}  // namespace

Weights coverage(const Specimens& specimens) {
  const Index dims = specimens.dims(), landmarks = specimens.landmarks();
  if (!specimens.has_gaps()) {
    return Weights::Constant(landmarks, static_cast<double>(specimens.count()));
  }
  return specimens.survey(Axes::Zero(dims, landmarks), {Fit::affine_reference}).sums.row(2 * dims);
}

// A landmark counts towards M M^T as often as it is seen. Otherwise the cheapest reference would
// put all of its size into the landmark that the fewest shapes show.
Eigenpairs shared_affine_functions(const Specimens& specimens, Index count, double tolerance) {
  const Index dims = specimens.dims(), landmarks = specimens.landmarks();
  const Weights roots = coverage(specimens).cwiseProduct(specimens.weights()).cwiseSqrt();
  const Weights inverse_roots = (roots.array() > 0).select(roots.cwiseInverse(), 0.0);
  const Weights constant = roots.normalized();
  const SymmetricOperator apply = [&](auto vectors, auto images) {
    for (Index first = 0; first < vectors.rows(); first += dims) {
      const Index taken = std::min<Index>(dims, vectors.rows() - first);
      Axes rows = Axes::Zero(dims, landmarks);
      rows.topRows(taken) =
          vectors.middleRows(first, taken).array().rowwise() * inverse_roots.array();
      rows = mean_projection(rows, specimens).array().rowwise() * roots.array();
      for (Index a = 0; a < taken; ++a) {
        images.row(first + a) = rows.row(a) - rows.row(a).dot(constant) * constant;
      }
    }
  };
  Eigenpairs pairs =
      leading_eigenpairs(apply, landmarks, count, std::max(tolerance, kEigenTolerance));
  pairs.vectors.matrix().array().rowwise() *= inverse_roots.array();
  return pairs;
}

Axes reference_space_solution(const Specimens& specimens, double tolerance) {
  const Eigenpairs pairs = shared_affine_functions(specimens, specimens.dims(), tolerance);
  // One more projection keeps the span, and extends it to the landmarks of weight zero.
  return whitened(mean_projection(pairs.vectors.matrix(), specimens), specimens.weights());
}

// Any square root of the mean A'A serves, a Cholesky factor included: they differ by a rotation.
// The symmetric one exists for flat shapes too. Each A'A is taken at unit trace, so that one shape
// whose few visible landmarks are nearly flat cannot swamp the rest.
Square euclidean_upgrade(const kernels::FitTotals& totals, const Specimens& specimens) {
  const Index dims = specimens.dims();
  const Square stretch = square(totals.stretch);
  if (!(stretch.trace() > 0)) return Square::Identity();
  const double squared_size = totals.explained * static_cast<double>(dims) / totals.shown;
  return power(stretch * (squared_size / stretch.trace()), 0.5);
}

}  // namespace viewfold::alignment
