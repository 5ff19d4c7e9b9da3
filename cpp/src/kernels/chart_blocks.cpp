#include "kernels/chart_blocks.hpp"

#include "kernels/simd.hpp"

namespace viewfold::kernels {
namespace {

/// Calls function(dim, y_dim), with the usual small sizes as constants so that their loops unroll.
template <class Function>
void with_dims(Index dim, Index y_dim, const Function& function) {
  constexpr int kMostUnrolled = 8;
  if (dim != y_dim || dim > kMostUnrolled) return function(dim, y_dim);
  with_count<kMostUnrolled>(dim, [&](auto both) { function(both, both); });
}

/// out += a * b, for a (rows, depth) and b (depth, cols).
template <class Rows, class Cols, class Depth>
VIEWFOLD_INLINE void add_product(Rows rows, Depth depth, Cols cols, const double* __restrict a,
                                 const double* __restrict b, double* __restrict out) {
  if constexpr (std::is_same_v<Cols, Index>) {
    for (Index i = 0; i < rows; ++i) {
      for (Index k = 0; k < depth; ++k) {
        for (Index j = 0; j < cols; ++j) out[i * cols + j] += a[i * depth + k] * b[k * cols + j];
      }
    }
  } else {
    // A row is cut into vectors of 8, 4 and 2 lanes and a scalar, by the bits of its length.
    const auto add_columns = [&](auto lanes, int first) __attribute__((always_inline)) {
      for (Index i = 0; i < rows; ++i) {
        std::conditional_t<lanes == 1, double, Vec<double, lanes>> sum, right;
        std::memcpy(&sum, out + i * cols + first, sizeof sum);
        for (Index k = 0; k < depth; ++k) {
          std::memcpy(&right, b + k * cols + first, sizeof right);
          sum += a[i * depth + k] * right;
        }
        std::memcpy(out + i * cols + first, &sum, sizeof sum);
      }
    };
    constexpr int widest = kLanes<double>, size = Cols::value, whole = size / widest * widest;
    for (int j = 0; j < whole; j += widest) add_columns(std::integral_constant<int, widest>{}, j);
    if constexpr ((size - whole) & 4) add_columns(std::integral_constant<int, 4>{}, whole);
    if constexpr ((size - whole) & 2) add_columns(std::integral_constant<int, 2>{}, size & ~3);
    if constexpr (size & 1) add_columns(std::integral_constant<int, 1>{}, size - 1);
  }
}

template <class Size>
constexpr Index capacity_for() {
  if constexpr (std::is_same_v<Size, Index>) {
    return kMostBlockDims;
  } else {
    return Size::value;
  }
}

}  // namespace

template <Isa isa>
void ChartBlocks<isa>::add_moments(PlacedSamples samples, const Index* places, Index count,
                                   const Index* block_of, double* moments, double* pulls) {
  with_dims(samples.dim, samples.dim, [&](auto dim, auto) {
    constexpr Index most = capacity_for<decltype(dim)>();
    for (Index member = 0; member < count; ++member) {
      const Index own = places[member], first = own - own % samples.width;
      const auto add = [&](Index place, double weight) {
        const Index block = block_of[samples.charts[place]];
        double left[most], right[most];
        for (Index a = 0; a < dim; ++a) {
          left[a] = -weight * (samples.scale * samples.coordinates[own * dim + a]);
          right[a] = samples.scale * samples.coordinates[place * dim + a];
          pulls[block * dim + a] -= left[a];
        }
        add_product(dim, 1, dim, left, right, moments + block * dim * dim);
      };
      // w_k - w_k^2 is w_k times the sum of the other weights, which does not cancel.
      double others = 0;
      for (Index place = first; place < first + samples.width && samples.weights[place] > 0;
           ++place) {
        if (place == own) continue;
        add(place, samples.weights[own] * samples.weights[place]);
        others += samples.weights[place];
      }
      add(own, -samples.weights[own] * others);
    }
  });
}

template <Isa isa>
void ChartBlocks<isa>::apply(BlockRows blocks, Index begin, Index end, const double* maps,
                             double* out) {
  with_dims(blocks.dim, blocks.y_dim, [&](auto dim, auto y_dim) {
    constexpr Index most = capacity_for<decltype(dim)>();
    const Index size = dim * y_dim;
    for (Index k = begin; k < end; ++k) {
      double sum[most * most], turned[most * most];
      for (Index i = 0; i < size; ++i) sum[i] = 0;
      for (Index block = blocks.starts[k]; block < blocks.starts[k + 1]; ++block) {
        for (Index i = 0; i < size; ++i) turned[i] = 0;
        add_product(dim, y_dim, y_dim, maps + blocks.columns[block] * size,
                    blocks.overlaps + block * y_dim * y_dim, turned);
        add_product(dim, dim, y_dim, blocks.moments + block * dim * dim, turned, sum);
      }
      std::memcpy(out + k * size, sum, size * sizeof(double));
    }
  });
}

template <Isa isa>
void ChartBlocks<isa>::apply_diagonal(const double* blocks, Index count, Index any_dim,
                                      Index any_y_dim, const double* maps, double* out) {
  std::memset(out, 0, count * any_dim * any_y_dim * sizeof(double));
  with_dims(any_dim, any_y_dim, [&](auto dim, auto y_dim) {
    for (Index k = 0; k < count; ++k) {
      add_product(dim, dim, y_dim, blocks + k * dim * dim, maps + k * dim * y_dim,
                  out + k * dim * y_dim);
    }
  });
}

template struct ChartBlocks<kIsa>;

}  // namespace viewfold::kernels
