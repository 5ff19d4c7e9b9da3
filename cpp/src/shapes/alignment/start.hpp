// Where the iteration starts.
#pragma once

#include <vector>

#include "shapes/alignment/specimens.hpp"

namespace viewfold::alignment {

/// For complete shapes: of a few, the one that a sample fits best, averaged with that sample.
Axes central_start(const Specimens& specimens, Method method);

/// The first two strata of Bartoli, Pizarro and Loog: the affine reference in closed form, upgraded
/// to a Euclidean one. `chain` comes from require_overlap.
Axes stratified_start(const Specimens& specimens, Method method, const std::vector<Index>& chain);

}  // namespace viewfold::alignment
