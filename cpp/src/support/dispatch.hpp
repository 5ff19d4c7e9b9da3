// Choosing a kernel's instruction set at run time.
#pragma once

#include <type_traits>

#include "kernels/isa.hpp"

namespace viewfold {

kernels::Isa active_isa();

/// Calls `function` with the active instruction set as a compile-time constant:
///   with_isa([&](auto isa) { kernels::Product<isa, float>::multiply(...); });
template <class Function>
decltype(auto) with_isa(Function&& function) {
  using kernels::Isa;
  [[maybe_unused]] const Isa isa = active_isa();
#ifdef VIEWFOLD_X86_KERNELS
  if (isa == Isa::avx512) return function(std::integral_constant<Isa, Isa::avx512>{});
  if (isa == Isa::avx2) return function(std::integral_constant<Isa, Isa::avx2>{});
#endif
  return function(std::integral_constant<Isa, Isa::baseline>{});
}

}  // namespace viewfold
