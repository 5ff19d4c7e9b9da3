// A large new array lies in fresh huge pages, and threads that reach one together each clear it.
#pragma once

#include "support/parallel.hpp"

namespace viewfold {

/// The fewest items for a task that fills part of a new array, so that it has pages of its own.
constexpr Index fresh_grain(Index count, Index item_bytes) {
  constexpr Index kTaskBytes = Index{4} << 20;
  return count * item_bytes < 8 * kTaskBytes ? 1 : ceil_div(kTaskBytes, item_bytes);
}

}  // namespace viewfold
