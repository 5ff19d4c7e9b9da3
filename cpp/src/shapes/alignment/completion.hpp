#pragma once

#include "shapes/alignment/specimens.hpp"

namespace viewfold::alignment {

/// The shapes with their gaps filled. The specimens have gaps and weights of one.
RealArray completed(const Specimens& specimens, Method method);

}  // namespace viewfold::alignment
