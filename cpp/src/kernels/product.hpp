// General matrix products.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

/// A matrix in memory: element (i, j) is data[i * row_step + j * col_step]. One step is 1.
template <class T>
struct Strided {
  T* data;
  Index rows, cols, row_step, col_step;
};

template <Isa, class T>
struct Product {
  /// out += factor * a * b. The rows of `out` are contiguous, and it overlaps neither operand.
  static void add(Strided<const T> a, Strided<const T> b, T factor, Strided<T> out);
};

}  // namespace viewfold::kernels
