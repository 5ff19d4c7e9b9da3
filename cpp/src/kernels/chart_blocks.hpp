// The small blocks of the system for the local maps; maps/constrained/system.hpp names them.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

struct PlacedSamples {
  const Index* charts;        // (samples, width)
  const double* weights;      // (samples, width), falling in each row
  const double* coordinates;  // (samples, width, dim), to be multiplied by `scale`
  Index width, dim;
  double scale;
};

struct BlockRows {
  const Index *starts, *columns;
  const double *moments, *overlaps;
  Index dim, y_dim;
};

/// Neither dimension may exceed kMostBlockDims.
inline constexpr int kMostBlockDims = 32;

template <Isa>
struct ChartBlocks {
  /// For the chart k that is at `places` in the samples' table, adds C_kj to `moments` and the sum
  /// of w_k w_j x_k to `pulls`, both at item block_of[j].
  static void add_moments(PlacedSamples samples, const Index* places, Index count,
                          const Index* block_of, double* moments, double* pulls);
  /// out_k = sum_j C_kj maps_j O_jk, for k in [begin, end).
  static void apply(BlockRows blocks, Index begin, Index end, const double* maps, double* out);
  /// out_k = blocks_k maps_k.
  static void apply_diagonal(const double* blocks, Index count, Index dim, Index y_dim,
                             const double* maps, double* out);
};

}  // namespace viewfold::kernels
