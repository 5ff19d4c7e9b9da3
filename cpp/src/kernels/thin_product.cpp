#include "kernels/thin_product.hpp"

#include "kernels/tile.hpp"

namespace viewfold::kernels {
namespace {

/// Keeps a panel of `b` in cache, and long sums accurate.
constexpr Index kMostDepth = 256;
constexpr int kMostVectors = kRegisters == 32 ? 4 : 3;

template <class T>
struct Panel {
  Strided<const T> a;
  const T* b;
  Index b_step;
  const T* onto;
  Strided<T> out;
  Index paired;
  const T* upcoming;  // with `ahead`, what to fetch meanwhile: `per_row` numbers for each row
  Index ahead, per_row;
};

template <int lanes, class T>
VIEWFOLD_INLINE Vec<T, lanes> load_lanes(const T* from) {
  Vec<T, lanes> values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

/// Two numbers, repeated along a vector.
template <class T>
VIEWFOLD_INLINE Vec<T> broadcast_pair(const T* pair) {
  if constexpr (std::is_same_v<T, float>) {
    std::uint64_t bits;
    std::memcpy(&bits, pair, sizeof bits);
    return (Vec<T>)broadcast(bits);
  } else {
#if defined(__AVX512DQ__)
    if constexpr (kIsa == Isa::avx512) return _mm512_broadcast_f64x2(_mm_loadu_pd(pair));
#endif
#if defined(__AVX__)
    if constexpr (kIsa == Isa::avx2) return _mm256_broadcast_pd((const __m128d*)pair);
#endif
    if constexpr (kIsa == Isa::baseline) return load(pair);
  }
}

template <class V, int... lane>
VIEWFOLD_INLINE V swap_pairs(V values, std::integer_sequence<int, lane...>) {
  return V{values[lane ^ 1]...};
}

template <int lanes, class T>
VIEWFOLD_INLINE void put(T* out, const T* onto, Index at, Vec<T, lanes> values) {
  store(out + at, onto == nullptr ? values : values + load_lanes<lanes>(onto + at));
}

/// Puts the first `count` lanes, fewer than all, in pieces of halving size.
template <int lanes, class T>
VIEWFOLD_INLINE void put_leading(T* out, const T* onto, Index at, Vec<T, lanes> values,
                                 Index count) {
  if constexpr (lanes == 2) {
    if (count > 0) out[at] = onto == nullptr ? values[0] : values[0] + onto[at];
  } else {
    constexpr int half = lanes / 2;
    Vec<T, half> halves[2];
    std::memcpy(halves, &values, sizeof values);
    const bool fills_half = count >= half;
    if (fills_half) put<half>(out, onto, at, halves[0]);
    put_leading<half>(out, onto, at + fills_half * half, fills_half ? halves[1] : halves[0],
                      count % half);
  }
}

/// A tile of `whole` vectors and a last one of `tail` lanes.
template <class T, int rows, int whole, int tail>
VIEWFOLD_INLINE void multiply_tile(const Panel<T>& panel, Index row, Index pace) {
  constexpr int lanes = kLanes<T>;
  Vec<T> sums[rows][whole + 1] = {};
  Vec<T, tail> last_sums[rows] = {};
  const Index row_step = panel.a.row_step;
  const T *a = panel.a.data + row * row_step, *b = panel.b;
  const Index ahead = panel.ahead + row * panel.per_row;
  const auto add = [&](Index k, auto spread) __attribute__((always_inline)) {
    prefetch(panel.upcoming, ahead + k * pace);
    prefetch(panel.upcoming, ahead + k * pace + 64 / sizeof(T));
    Vec<T> right[whole + 1];
    VIEWFOLD_UNROLL
    for (int v = 0; v < whole; ++v) right[v] = load(b + v * lanes);
    const Vec<T, tail> last = load_lanes<tail>(b + whole * lanes);
    VIEWFOLD_UNROLL
    for (int i = 0; i < rows; ++i) {
      const Vec<T> left = spread(a + i * row_step);
      VIEWFOLD_UNROLL
      for (int v = 0; v < whole; ++v) sums[i][v] += left * right[v];
      last_sums[i] += load_lanes<tail>(reinterpret_cast<const T*>(&left)) * last;
    }
  };
  Index k = 0;
  for (; k < panel.paired; k += 2, a += 2, b += panel.b_step) {
    add(k, [](const T* pair) { return broadcast_pair(pair); });
  }
  for (; k < panel.a.cols; ++k, a += panel.a.col_step, b += panel.b_step) {
    add(k, [](const T* single) { return broadcast(*single); });
  }
  T* const out = panel.out.data;
  const T* const onto = panel.onto;
  const Index step = panel.out.row_step, rest = panel.out.cols - whole * lanes;
  VIEWFOLD_UNROLL
  for (int i = 0; i < rows; ++i) {
    VIEWFOLD_UNROLL
    for (int v = 0; v < whole; ++v) put<lanes>(out, onto, (row + i) * step + v * lanes, sums[i][v]);
  }
  const Index at = row * step + whole * lanes;
  if (rest >= tail) {
    VIEWFOLD_UNROLL
    for (int i = 0; i < rows; ++i) put<tail>(out, onto, at + i * step, last_sums[i]);
  } else {
    VIEWFOLD_UNROLL
    for (int i = 0; i < rows; ++i) put_leading<tail>(out, onto, at + i * step, last_sums[i], rest);
  }
}

template <class T, int whole, int tail>
[[gnu::noinline]] void multiply_panel(const Panel<T> panel) {
  constexpr int rows = whole < kTileVectors ? kTileRows : 6;
  const Index pace = rows * panel.per_row / panel.a.cols;
  Index row = 0;
  for (; row + rows <= panel.a.rows; row += rows)
    multiply_tile<T, rows, whole, tail>(panel, row, pace);
  for (; row + 2 <= panel.a.rows; row += 2) multiply_tile<T, 2, whole, tail>(panel, row, 0);
  if (row < panel.a.rows) multiply_tile<T, 1, whole, tail>(panel, row, 0);
}

}  // namespace

template <Isa isa, class T>
void ThinProduct<isa, T>::multiply(Strided<const T> a, Strided<const T> b, const T* onto,
                                   Strided<T> out, Index paired) {
  // Where AVX-512 runs as two halves, a last vector of half the width takes half the time.
  constexpr int lanes = kLanes<T>, narrow = isa == Isa::avx512 ? lanes / 2 : lanes;
  // Rows that follow each other are likely to be followed by those of the next call. The wider of
  // `a` and `out` is fetched, each panel taking its share.
  const bool fetches_a = a.row_step == a.cols && (a.cols >= out.cols || out.row_step != out.cols);
  const bool fetches_out = !fetches_a && out.row_step == out.cols;
  for (Index k = 0; k < a.cols; k += kMostDepth, onto = out.data) {
    const Strided<const T> left{a.data + k * a.col_step, a.rows, min(kMostDepth, a.cols - k),
                                a.row_step, a.col_step};
    for (Index col = 0; col < out.cols;) {
      // A tile one vector wide is slow, so none is left over.
      const Index width = out.cols - col, remaining = (width + lanes - 1) / lanes;
      const Index count = remaining <= kMostVectors ? remaining : remaining == 4 ? 2 : kTileVectors;
      const Panel<T> panel{left,
                           b.data + (k - min(k, paired) / 2) * b.row_step + col,
                           b.row_step,
                           onto == nullptr ? nullptr : onto + col,
                           {out.data + col, out.rows, width, out.row_step, 1},
                           min(paired - k, left.cols),
                           fetches_out ? out.data : a.data,
                           fetches_a     ? a.rows * (a.cols + k)
                           : fetches_out ? a.rows * (out.cols + col)
                                         : 0,
                           fetches_a     ? left.cols
                           : fetches_out ? min(width, count * lanes)
                                         : 0};
      with_count<kMostVectors>(count, [&](auto vectors) {
        constexpr int whole = decltype(vectors)::value - 1;
        width <= whole* lanes + narrow ? multiply_panel<T, whole, narrow>(panel)
                                       : multiply_panel<T, whole, lanes>(panel);
      });
      col += count * lanes;
    }
  }
}

template <Isa isa, class T>
void ThinProduct<isa, T>::add_crossed(const Strided<T> sums) {
  for (Index j = 0; j < sums.cols; j += kLanes<T>) {
    for (Index i = 0; i < sums.rows; ++i) {
      T* own = sums.data + i * sums.row_step + j;
      store(own, load(own) + swap_pairs(load(own + sums.cols),
                                        std::make_integer_sequence<int, kLanes<T>>{}));
    }
  }
}

template struct ThinProduct<kIsa, float>;
template struct ThinProduct<kIsa, double>;

}  // namespace viewfold::kernels
