#pragma once

#include <algorithm>
#include <cmath>

namespace viewfold {

/// A power of two that brings `length` just under 1 and that float, too, can hold if `is_float`.
/// Multiplying by it rounds nothing.
inline double scale_to_unit(double length, bool is_float = false) {
  int exponent = 0;
  std::frexp(length, &exponent);
  const int most = is_float ? 126 : 1022;
  return std::ldexp(1.0, std::clamp(-exponent, -most, most));
}

}  // namespace viewfold
