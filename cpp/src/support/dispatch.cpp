#include "support/dispatch.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/checks.hpp"
#include "viewfold/runtime.hpp"

namespace viewfold {
namespace {

using kernels::Isa;

constexpr std::string_view kNames[] = {"baseline", "avx2", "avx512"};

// These are the features that cmake/Kernels.cmake compiles for.
Isa best_isa() {
#ifdef VIEWFOLD_X86_KERNELS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl");
    return has_avx512 ? Isa::avx512 : Isa::avx2;
  }
#endif
  return Isa::baseline;
}

Isa choose_isa() {
  const char* asked = std::getenv("VIEWFOLD_ISA");
  if (asked == nullptr || *asked == '\0') return best_isa();
  const int cap = choice_index(asked, {kNames[0], kNames[1], kNames[2]}, "VIEWFOLD_ISA");
  return std::min(best_isa(), static_cast<Isa>(cap));
}

}  // namespace

Isa active_isa() {
  static const Isa isa = choose_isa();
  return isa;
}

std::string_view instruction_set() { return kNames[static_cast<int>(active_isa())]; }

}  // namespace viewfold
