#include "kernels/screen.hpp"

#include "kernels/tile.hpp"

namespace viewfold::kernels {
namespace {

constexpr int kWidth = kLanes<float>;
constexpr int kPanelVectors = kPanelWidth / kWidth;
constexpr float kInfinity = __builtin_inff();

/// Bit i is set if a[i] <= b[i].
VIEWFOLD_INLINE Mask lanes_at_most(Vec<float> a, Vec<float> b) {
#if defined(__AVX512F__)
  if constexpr (kWidth == 16) return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#endif
  const auto holds = a <= b;
  Mask bits = 0;
#if defined(__SSE2__)
  __m128 quarters[kWidth / 4];
  std::memcpy(quarters, &holds, sizeof holds);
  for (int i = 0; i < kWidth / 4; ++i)
    bits |= static_cast<Mask>(_mm_movemask_ps(quarters[i])) << 4 * i;
#else
  for (int i = 0; i < kWidth; ++i) bits |= static_cast<Mask>(holds[i] & 1) << i;
#endif
  return bits;
}

/// Adds the features [begin, end) to the bounds of some queries against some columns.
template <int rows, int vectors>
void bound_tile(QueryBlock& block, const int* queries, const float* panel, const float* panel_norms,
                int column, Index begin, Index end) {
  Tile<float, rows, vectors> tile;
  const float* left[rows];
  for (int i = 0; i < rows; ++i) left[i] = block.rows[queries[i]];
  for (Index k = begin; k < end; ++k) {
    tile.add_outer([&](int i) { return left[i][k]; }, panel + k * kPanelWidth + column);
  }
  VIEWFOLD_UNROLL
  for (int i = 0; i < rows; ++i) {
    const int q = queries[i];
    const Vec<float> limit = broadcast(block.limits[q]);
    Mask hits = column == 0 ? 0 : block.hits[q];
    VIEWFOLD_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const int j = column + v * kWidth;
      const Vec<float> bound =
          tile.sums[i][v] +
          (begin == 0 ? load(panel_norms + j) + block.norms[q] : load(block.bounds[q] + j));
      store(block.bounds[q] + j, bound);
      hits |= lanes_at_most(bound, limit) << j;
    }
    block.hits[q] = hits;
  }
}

}  // namespace

template <Isa isa>
Mask Screen<isa>::bound(QueryBlock& block, Mask active, const float* panel,
                        const float* panel_norms, Index depth, Index width) {
  int queries[kBlockQueries], count = 0;
  for (; active != 0; active &= active - 1) queries[count++] = __builtin_ctzll(active);
  for (Index begin = 0; begin < depth; begin += kSumLength) {
    const Index end = min(begin + kSumLength, depth);
    for (int column = 0; column < width; column += kTileVectors * kWidth) {
      with_count<kTileVectors>((width - column + kWidth - 1) / kWidth, [&](auto vectors) {
        for (int first = 0; first < count; first += kTileRows) {
          with_count<kTileRows>(count - first, [&](auto rows) {
            bound_tile<rows, vectors>(block, queries + first, panel, panel_norms, column, begin,
                                      end);
          });
        }
      });
    }
  }
  Mask with_hits = 0;
  for (int i = 0; i < count; ++i) with_hits |= Mask{block.hits[queries[i]] != 0} << queries[i];
  return with_hits;
}

template <Isa isa>
Mask Screen<isa>::reach(const float* points, const float* limits, Mask active, const float* box,
                        Index dims) {
  Mask within = 0;
  for (int first = 0; first < kBlockQueries; first += kWidth) {
    if ((active >> first & ((Mask{1} << kWidth) - 1)) == 0) continue;
    Vec<float> sum{};
    for (Index k = 0; k < dims; ++k) {
      const Vec<float> point = load(points + k * kBlockQueries + first);
      const Vec<float> gap = max(max(box[k] - point, point - box[dims + k]), Vec<float>{});
      sum += gap * gap;
    }
    within |= lanes_at_most(sum, load(limits + first)) << first;
  }
  return within & active;
}

template <Isa isa>
float Screen<isa>::kth_smallest(const float* bounds, int count, int k) {
  Vec<float> smallest = broadcast(kInfinity);
  for (int first = 0; first < kPanelVectors; first += 3) {
    Vec<float> values[3];
    Vec<int, kWidth> ranks[3] = {};
    for (int v = 0; v < 3; ++v) {
      const int column = (first + v) * kWidth;
      values[v] = column < count ? load(bounds + column) : broadcast(kInfinity);
    }
    for (int j = 0; k > 1 && j < count; ++j) {
      VIEWFOLD_UNROLL
      for (int v = 0; v < 3; ++v) ranks[v] = bounds[j] <= values[v] ? ranks[v] + 1 : ranks[v];
    }
    for (int v = 0; v < 3; ++v) {
      smallest = ranks[v] >= (k > 1 ? k : 0) ? min(smallest, values[v]) : smallest;
    }
  }
  return reduce(smallest, [](auto a, auto b) { return min(a, b); });
}

template <Isa isa>
Mask Screen<isa>::at_most(const float* bounds, float limit) {
  Mask bits = 0;
  for (int j = 0; j < kPanelWidth; j += kWidth) {
    bits |= lanes_at_most(load(bounds + j), broadcast(limit)) << j;
  }
  return bits;
}

template <Isa isa>
void Screen<isa>::widen(const float* values, Index size, double* out) {
  for (Index i = 0; i < size; ++i) out[i] = values[i];
}

template struct Screen<kIsa>;

}  // namespace viewfold::kernels
