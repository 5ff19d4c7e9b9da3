// What every kernel header needs. A kernel family is a struct template on Isa with static
// functions that take only pointers, sizes and plain structs. Its source file is compiled once for
// each instruction set, and instantiates it for kIsa.
#pragma once

#include <cstdint>

namespace viewfold {

using Index = std::int64_t;

namespace kernels {

enum class Isa { baseline, avx2, avx512 };

/// The widest vector of any instruction set, for padding buffers that kernels read whole.
template <class T>
inline constexpr Index kMostLanes = 64 / sizeof(T);

}  // namespace kernels
}  // namespace viewfold
