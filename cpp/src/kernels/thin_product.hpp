// Products that read both operands in place. With a thin operand, the packing that a general
// product does would take longer than the arithmetic.
#pragma once

#include "kernels/product.hpp"

namespace viewfold::kernels {

template <Isa, class T>
struct ThinProduct {
  /// out = a * b, plus `onto` unless it is null. `onto` is laid out as `out`, and may be the same.
  /// The rows of `b` and `out` are contiguous; those of `b` are read on to a multiple of
  /// kMostLanes.
  ///
  /// The first `paired` columns of `a`, whose rows must then be contiguous, go two to a row of `b`:
  /// one multiplies its even columns, and the other its odd ones.
  static void multiply(Strided<const T> a, Strided<const T> b, const T* onto, Strided<T> out,
                       Index paired = 0);

  /// Adds to each row the `sums.cols` numbers that follow it, swapped in pairs. Both runs are
  /// taken on to a multiple of kMostLanes.
  static void add_crossed(Strided<T> sums);
};

}  // namespace viewfold::kernels
