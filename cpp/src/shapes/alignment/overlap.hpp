// Whether shapes with gaps hang together, so that one reference is determined.
#pragma once

#include <vector>

#include "shapes/alignment/specimens.hpp"

namespace viewfold::alignment {

/// Shapes that show every weighted landmark between them, each sharing enough with the earlier ones
/// to be fitted onto them; or none, if the shapes hang together only as a web. Rejects a landmark
/// that no shape shows, and shapes that are not tied to the rest.
std::vector<Index> require_overlap(const Specimens& specimens, Method method);

}  // namespace viewfold::alignment
