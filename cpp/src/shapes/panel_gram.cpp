#include "shapes/panel_gram.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/dispatch.hpp"
#include "support/parallel.hpp"

namespace viewfold {
namespace {

using kernels::kPanelColumns;
using kernels::Panels;

/// Up to this width, each task sums its own rows. Past it, a sum for each would take too much
/// memory, so tasks share each slab and split the sum.
constexpr Index kMostNarrowColumns = 288;

class Accumulator {
 public:
  Accumulator(const SlabSource& source, Index depth)
      : source_(source),
        panels_(ceil_div(source.cols, kPanelColumns)),
        slab_({panels_, depth, kPanelColumns}),
        sum_{Array<double>({source.cols, round_up(source.cols, kernels::kMostLanes<double>)},
                           0.0)} {}

  PanelGram alone(Index begin, Index end) && {
    for (Index first = begin; first < end; first += depth()) {
      const Index last = std::min(end, first + depth());
      sum_.packed += source_.pack(first, slab(0, last - first));
      add(last - first, 0, panels_, {address(last), address(std::min(end, last + depth()))});
    }
    return std::move(sum_);
  }

  PanelGram shared() && {
    constexpr Index kPieces = 4;
    for (Index first = 0; first < source_.rows; first += depth()) {
      const Index rows = std::min(depth(), source_.rows - first);
      double packed[kPieces] = {};
      const Index piece = ceil_div(depth(), kPieces);
      parallel_chunks(rows, piece, [&](Index begin, Index end) {
        packed[begin / piece] = source_.pack(first + begin, slab(begin, end));
      });
      sum_.packed = std::accumulate(packed, packed + kPieces, sum_.packed);
      // The longest rows go first, so that the threads finish together.
      parallel_for(panels_, [&](Index i) { add(rows, panels_ - 1 - i, panels_ - i, {}); });
    }
    return std::move(sum_);
  }

 private:
  Index depth() const { return slab_.shape(1); }

  Panels slab(Index begin, Index end) {
    return {slab_.data() + begin * kPanelColumns, end - begin, source_.cols, kPanelColumns,
            slab_.cols()};
  }

  std::uintptr_t address(Index row) const {
    return reinterpret_cast<std::uintptr_t>(source_.memory) + row * source_.row_bytes;
  }

  void add(Index rows, Index first, Index last, kernels::Upcoming upcoming) {
    with_isa([&](auto isa) {
      kernels::PanelProducts<isa>::add_lower(slab(0, rows), first, last, sum_.products.data(),
                                             sum_.products.cols(), upcoming);
    });
  }

  const SlabSource& source_;
  const Index panels_;
  Array<double> slab_;
  PanelGram sum_;
};

void mirror(Array<double>& lower) {
  constexpr Index kSide = 32;
  const Index size = lower.rows();
  auto matrix = lower.matrix();
  parallel_chunks(size, round_up(grain_for(8 * size), kSide), [&](Index begin, Index end) {
    for (Index corner = begin; corner < size; corner += kSide) {
      for (Index i = begin; i < end; ++i) {
        for (Index j = std::max(corner, i + 1); j < std::min(size, corner + kSide); ++j) {
          matrix(i, j) = matrix(j, i);
        }
      }
    }
  });
}

PanelGram lower_gram(const SlabSource& source) {
  const Index rows = source.rows, cols = source.cols;
  if (cols > kMostNarrowColumns) return Accumulator(source, std::min<Index>(rows, 256)).shared();
  // The narrowest slabs fit the first-level cache.
  const Index depth = std::min<Index>(rows, cols <= 2 * kPanelColumns ? 64 : 128);
  const Index grain = std::max(grain_for((cols + 16) * (cols + 16) / 4), 4 * depth);
  const Index most_parts = cols <= 4 * kPanelColumns ? 64 : 16;
  // An even number of parts keeps two threads, or four, equally busy.
  Index parts = 1;
  while (2 * parts <= std::min(rows / grain, most_parts)) parts *= 2;
  return parallel_sum(
      rows, grain,
      [&](Index begin, Index end) { return Accumulator(source, depth).alone(begin, end); },
      [](PanelGram& total, const PanelGram& part) {
        total.products.matrix() += part.products.matrix();
        total.packed += part.packed;
      },
      parts);
}

}  // namespace

PanelGram panel_gram(const SlabSource& source) {
  PanelGram gram = lower_gram(source);
  mirror(gram.products);
  return gram;
}

}  // namespace viewfold
