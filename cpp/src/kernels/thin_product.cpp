#include "kernels/thin_product.hpp"

#include "kernels/tile.hpp"

namespace viewfold::kernels {
namespace {

/// Keeps a panel of `b` in cache, and long sums accurate.
constexpr Index kMostDepth = 256;

/// Stores the first `count` lanes, fewer than all, in pieces of halving size.
template <class T, int lanes>
VIEWFOLD_INLINE void store_leading(T* to, Vec<T, lanes> values, Index count) {
  if constexpr (lanes == 2) {
    if (count > 0) *to = values[0];
  } else {
    Vec<T, lanes / 2> halves[2];
    std::memcpy(halves, &values, sizeof values);
    if (count < lanes / 2) return store_leading<T, lanes / 2>(to, halves[0], count);
    store(to, halves[0]);
    store_leading<T, lanes / 2>(to + lanes / 2, halves[1], count - lanes / 2);
  }
}

template <class T, int rows, int vectors>
void multiply_tile(const T* a, Index a_row_step, Index a_col_step, const T* b, Index b_step,
                   Index depth, bool keep, T* out, Index out_step, Index width) {
  constexpr int lanes = kLanes<T>, last = (vectors - 1) * lanes;
  Tile<T, rows, vectors> tile;
  tile.add_product(a, a_row_step, a_col_step, b, b_step, depth);
  if (width >= vectors * lanes) {
    return keep ? tile.add_to(out, out_step) : tile.store_to(out, out_step);
  }
  if (keep) {
    T sums[rows][vectors * lanes];
    tile.store_to(sums[0], vectors * lanes);
    for (int i = 0; i < rows; ++i) {
      for (Index j = 0; j < width; ++j) out[i * out_step + j] += sums[i][j];
    }
    return;
  }
  VIEWFOLD_UNROLL
  for (int i = 0; i < rows; ++i, out += out_step) {
    VIEWFOLD_UNROLL
    for (int v = 0; v < vectors - 1; ++v) store(out + v * lanes, tile.sums[i][v]);
    store_leading<T, lanes>(out + last, tile.sums[i][vectors - 1], width - last);
  }
}

template <class T, int vectors>
void multiply_panel(const Strided<const T>& a, const T* b, Index b_step, bool keep,
                    const Strided<T>& out) {
  Index row = 0;
  const auto tiles_of = [&](auto rows) {
    for (; row + rows <= a.rows; row += rows) {
      multiply_tile<T, decltype(rows)::value, vectors>(
          a.data + row * a.row_step, a.row_step, a.col_step, b, b_step, a.cols, keep,
          out.data + row * out.row_step, out.row_step, out.cols);
    }
  };
  tiles_of(std::integral_constant<int, kTileRows>{});
  tiles_of(std::integral_constant<int, 4>{});
  tiles_of(std::integral_constant<int, 2>{});
  tiles_of(std::integral_constant<int, 1>{});
}

}  // namespace

template <Isa isa, class T>
void ThinProduct<isa, T>::multiply(Strided<const T> a, Strided<const T> b, bool keep,
                                   Strided<T> out) {
  constexpr Index lanes = kLanes<T>;
  for (Index k = 0; k < a.cols; k += kMostDepth, keep = true) {
    const Strided<const T> left{a.data + k * a.col_step, a.rows, min(kMostDepth, a.cols - k),
                                a.row_step, a.col_step};
    for (Index col = 0; col < out.cols;) {
      // A tile one vector wide is slow, so four vectors are cut evenly.
      const Index remaining = (out.cols - col + lanes - 1) / lanes;
      with_count<kTileVectors>(remaining == 4 ? 2 : remaining, [&](auto vectors) {
        multiply_panel<T, decltype(vectors)::value>(
            left, b.data + k * b.row_step + col, b.row_step, keep,
            {out.data + col, out.rows, out.cols - col, out.row_step, 1});
        col += vectors * lanes;
      });
    }
  }
}

template struct ThinProduct<kIsa, float>;
template struct ThinProduct<kIsa, double>;

}  // namespace viewfold::kernels
