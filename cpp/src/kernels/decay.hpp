#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

template <Isa>
struct Decay {
  /// out = exp(-rate * values), for values that are not negative. The two may be the same array.
  static void apply(const double* values, Index count, double rate, double* out);
};

}  // namespace viewfold::kernels
