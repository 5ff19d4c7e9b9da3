// The closed forms of affine alignment, and the way from an affine reference to a Euclidean one.
#pragma once

#include "shapes/alignment/specimens.hpp"
#include "support/eigenpairs.hpp"

namespace viewfold::alignment {

/// In how many shapes each landmark is visible.
Weights coverage(const Specimens& specimens);

/// The leading eigenpairs of the mean projector onto the affine functions of a shape's visible
/// landmarks, constants left out. An eigenvalue of 1 belongs to a function that is affine in every
/// shape. The vectors are not scaled to unit length.
Eigenpairs shared_affine_functions(const Specimens& specimens, Index count, double tolerance);

/// Minimises eq. 1 with M M^T fixed. The result is whitened.
Axes reference_space_solution(const Specimens& specimens, double tolerance);

/// For a whitened reference and its totals in data space, the symmetric U that makes U * reference
/// look like the shapes: their maps A from it have a mean A'A that is the identity.
Square euclidean_upgrade(const kernels::FitTotals& totals, const Specimens& specimens);

}  // namespace viewfold::alignment
