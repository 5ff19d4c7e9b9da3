// The register-blocked product that fused kernels build on, where a general product would spend
// its time packing thin operands or writing out a result that is needed only once.
#pragma once

#include "kernels/simd.hpp"

namespace viewfold::kernels {
inline namespace VIEWFOLD_ISA {

/// A tile of this many rows by this many vectors fills the registers without spilling.
inline constexpr int kTileRows = kRegisters == 32 ? 8 : 4;
inline constexpr int kTileVectors = 3;

/// A rows x (vectors * lanes) block of a product, held in registers.
template <class T, int rows = kTileRows, int vectors = kTileVectors>
struct Tile {
  static constexpr int kColumns = vectors * kLanes<T>;

  Vec<T> sums[rows][vectors] = {};

  /// Adds the sum over k < depth of a[i * a_row_step + k * a_depth_step] * b[k * b_step + j].
  VIEWFOLD_INLINE void add_product(const T* a, Index a_row_step, Index a_depth_step, const T* b,
                                   Index b_step, Index depth) {
    for (Index k = 0; k < depth; ++k, a += a_depth_step, b += b_step) {
      add_outer([&](int i) { return a[i * a_row_step]; }, b);
    }
  }

  /// Adds left(i) * b[j]: one step of a product whose rows lie anywhere.
  template <class Left>
  VIEWFOLD_INLINE void add_outer(Left left, const T* b) {
    Vec<T> right[vectors];
    VIEWFOLD_UNROLL
    for (int v = 0; v < vectors; ++v) right[v] = load(b + v * kLanes<T>);
    VIEWFOLD_UNROLL
    for (int i = 0; i < rows; ++i) {
      const Vec<T> factor = broadcast<T>(left(i));
      VIEWFOLD_UNROLL
      for (int v = 0; v < vectors; ++v) sums[i][v] += factor * right[v];
    }
  }

  /// Calls function(row, first column, vector) on each vector of the tile.
  template <class Function>
  VIEWFOLD_INLINE void for_each(Function&& function) {
    VIEWFOLD_UNROLL
    for (int i = 0; i < rows; ++i) {
      VIEWFOLD_UNROLL
      for (int v = 0; v < vectors; ++v) function(i, v * kLanes<T>, sums[i][v]);
    }
  }

  VIEWFOLD_INLINE void store_to(T* out, Index step) {
    for_each([&](int i, int j, Vec<T> sum) { store(out + i * step + j, sum); });
  }

  VIEWFOLD_INLINE void add_to(T* out, Index step) {
    for_each([&](int i, int j, Vec<T> sum) {
      store(out + i * step + j, load(out + i * step + j) + sum);
    });
  }
};

}  // namespace VIEWFOLD_ISA
}  // namespace viewfold::kernels
