#pragma once

#include "viewfold/array.hpp"

namespace viewfold {

/// A copy in the precision of the original.
inline RealArray copy_of(const ArrayView& values) {
  return values.is_float() ? RealArray(values.copy<float>()) : RealArray(values.copy<double>());
}

}  // namespace viewfold
