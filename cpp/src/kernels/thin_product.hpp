// Products that read both operands in place. With a thin operand, the packing that a general
// product does would take longer than the arithmetic.
#pragma once

#include "kernels/product.hpp"

namespace viewfold::kernels {

template <Isa, class T>
struct ThinProduct {
  /// out = a * b, plus what `out` held if `keep`. The rows of `b` and `out` are contiguous, and
  /// those of `b` may be read on to a multiple of kMostLanes.
  static void multiply(Strided<const T> a, Strided<const T> b, bool keep, Strided<T> out);
};

}  // namespace viewfold::kernels
