// The closed forms of affine alignment, and the way from an affine reference to a Euclidean one.
#pragma once

#include <optional>

#include "shapes/alignment/specimens.hpp"
#include "support/eigenpairs.hpp"

namespace viewfold::alignment {

/// The leading eigenpairs of the mean projector onto the affine functions of a shape's visible
/// landmarks, constants left out. An eigenvalue of 1 belongs to a function that is affine in every
/// shape. The vectors are not scaled to unit length.
Eigenpairs shared_affine_functions(const Specimens& specimens, Index count, double tolerance);

/// Minimises eq. 2 for complete shapes under even weights. There is no result for other shapes, nor
/// for those so thin that their second moment has lost its smallest axis to rounding.
std::optional<Axes> data_space_solution(const Specimens& specimens);

/// Minimises eq. 1 with M M^T fixed. The result is whitened.
Axes reference_space_solution(const Specimens& specimens, double tolerance);

/// For a whitened reference and its totals in data space, the symmetric U that makes U * reference
/// look like the shapes: their maps A from it have a mean A'A that is the identity.
Square euclidean_upgrade(const kernels::FitTotals& totals, const Specimens& specimens);

}  // namespace viewfold::alignment
