// From the shapes to their reference.
#pragma once

#include "shapes/alignment/refinement.hpp"

namespace viewfold::alignment {

/// Checks the shapes, and finds the reference in the frame that Alignment::reference describes.
Solution find_reference(const Specimens& specimens, Method method, const GpaOptions& options);

}  // namespace viewfold::alignment
