#pragma once

namespace viewfold {

/// The largest magnitude of a channel. Past it, a double no longer resolves a part of a turn.
inline constexpr double kLargestChannel = 1e15;

}  // namespace viewfold
