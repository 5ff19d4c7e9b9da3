#include "viewfold/dense_copy.hpp"

#include "support/checks.hpp"
#include "support/fresh_pages.hpp"

namespace viewfold {
namespace {

/// One item of the first axis, in row-major order, as runs of neighbouring elements.
struct Runs {
  Index length = 1;
  Extents starts{0};

  Runs(const Extents& shape, const Extents& steps) {
    std::size_t axis = shape.size() - 1;
    for (; axis > 0 && (steps[axis] == length || shape[axis] == 1); --axis) length *= shape[axis];
    for (; axis > 0; --axis) {
      const std::size_t inner = starts.size();
      starts.resize(inner * shape[axis]);
      for (std::size_t j = inner; j < starts.size(); ++j)
        starts[j] = starts[j - inner] + steps[axis];
    }
  }
};

}  // namespace

template <class Source>
RealArray dense_copy(const Source* data, const Extents& shape, const Extents& steps) {
  if (shape.empty() || steps.size() != shape.size()) {
    reject("steps must hold one number for each of one or more axes; got ", steps, " for ", shape);
  }
  using T = std::conditional_t<std::is_same_v<Source, double>, double, float>;
  Array<T> copy(shape);
  if (copy.empty()) return copy;
  const Runs runs(shape, steps);
  const Index count = copy.cols() / runs.length, step = steps[0];
  // In column-major order, neighbouring items share cache lines, so they go a band at a time.
  constexpr Index kBand = 64, kLeastItems = 8;
  const Index grain =
      std::max(grain_for(16 * copy.cols()), fresh_grain(copy.rows(), copy.cols() * sizeof(T)));
  const auto copy_runs = [&](auto length) {
    parallel_chunks(copy.rows(), round_up(grain, kLeastItems), [&](Index begin, Index end) {
      for (Index first = 0; first < count; first += kBand) {
        const Index last = std::min(count, first + kBand);
        for (Index i = begin; i < end; ++i) {
          T* const item = copy.row(i);
          for (Index j = first; j < last; ++j) {
            const Source* run = data + i * step + runs.starts[j];
            for (Index k = 0; k < length; ++k) item[j * length + k] = run[k];
          }
        }
      }
    });
  };
  if (runs.length == 1) {
    copy_runs(std::integral_constant<Index, 1>{});
  } else if (runs.length == 2) {
    copy_runs(std::integral_constant<Index, 2>{});
  } else {
    copy_runs(runs.length);
  }
  return copy;
}

template RealArray dense_copy(const double*, const Extents&, const Extents&);
template RealArray dense_copy(const float*, const Extents&, const Extents&);
template RealArray dense_copy(const std::uint8_t*, const Extents&, const Extents&);

}  // namespace viewfold
