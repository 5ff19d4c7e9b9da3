#include "shapes/alignment/affine.hpp"

#include <cmath>

#include "shapes/alignment/refinement.hpp"
#include "shapes/shape_spectra.hpp"

namespace viewfold::alignment {
namespace {

/// Each row's mean, over the shapes, of the affine function of the shape that fits it best.
Axes mean_projection(const Axes& rows, const Specimens& specimens) {
  return rows + slope_at(rows, specimens, {Fit::affine_reference}).step;
}

/// In how many shapes each landmark is visible.
Weights coverage(const Specimens& specimens) {
  const Index dims = specimens.dims(), landmarks = specimens.landmarks();
  if (!specimens.has_gaps()) {
    return Weights::Constant(landmarks, static_cast<double>(specimens.count()));
  }
  return specimens.survey(Axes::Zero(dims, landmarks), {Fit::affine_reference}).sums.row(2 * dims);
}

/// Complete shapes that resemble each other: a few projections of any one of them settle it. The
/// eigenvalues add up to `dims`, so those found are the largest if they leave less than their
/// least.
std::optional<Axes> by_repeated_projection(const Specimens& specimens, double tolerance) {
  constexpr double kLeastGain = 8;
  const Weights& weights = specimens.weights();
  const auto dims = static_cast<double>(specimens.dims());
  Axes reference = whitened(specimens.centred(0), weights);
  for (double before = HUGE_VAL;;) {
    const Axes image = mean_projection(reference, specimens);
    const Square overlap = products(image, reference, weights);
    const double residual =
        std::sqrt(squared_size(image - transformed(overlap, reference), weights));
    const double least = rising_eigenvalues(overlap)[3 - specimens.dims()];
    reference = whitened(image, weights);
    if (residual <= tolerance && dims - overlap.trace() < least) return reference;
    if (!(kLeastGain * residual < before)) return std::nullopt;
    before = residual;
  }
}

}  // namespace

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

std::optional<Axes> data_space_solution(const Specimens& specimens) {
  const Weights& weights = specimens.weights();
  if (specimens.has_gaps() || (weights.array() != weights[0]).any()) return std::nullopt;
  const Index dims = specimens.dims();
  const Eigenpairs pairs = landmark_eigenpairs(specimens.shapes(), "shapes", dims);
  if (pairs.values.size() < dims || pairs.values[dims - 1] < 1e-5 * pairs.values[0])
    return std::nullopt;
  return pairs.vectors.matrix();
}

Axes reference_space_solution(const Specimens& specimens, double tolerance) {
  // The eigensolver takes one pass for every `dims` landmarks, or about ten passes if that is less.
  if (!specimens.has_gaps() && specimens.landmarks() > 3 * specimens.dims()) {
    if (auto settled = by_repeated_projection(specimens, tolerance)) return std::move(*settled);
  }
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
