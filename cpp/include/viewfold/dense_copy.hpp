// Brings in an array that an ArrayView cannot read in place.
#pragma once

#include "viewfold/array.hpp"

namespace viewfold {

/// A row-major copy, made in parallel over the first axis. Along axis i the elements lie steps[i]
/// apart, which may be negative or zero. Source is double, float, or std::uint8_t, which gives
/// floats.
template <class Source>
RealArray dense_copy(const Source* data, const Extents& shape, const Extents& steps);

}  // namespace viewfold
