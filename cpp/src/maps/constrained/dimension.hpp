#pragma once

#include "viewfold/array.hpp"

namespace viewfold::constrained {

/// The dimension of the manifold that the samples lie on; at least 1.
Index estimate_dimension(const ArrayView& X);

}  // namespace viewfold::constrained
