#include "viewfold/array.hpp"

#include <algorithm>
#include <cstdlib>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold {
namespace detail {

void* allocate(std::size_t bytes) {
  // Faulting in small pages costs more than computing most large results. But glibc keeps freed
  // blocks of up to 32 MB for reuse, which costs no faults at all, unless they are aligned widely.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= 16 * kHugePage ? kHugePage : 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
#ifdef __linux__
  if (bytes >= 2 * kHugePage) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
    madvise(static_cast<char*>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void release(void* memory) noexcept { std::free(memory); }

Index element_count(const Extents& shape) {
  constexpr Index kMostElements = Index{1} << 56;
  Index nonzero = 1;
  for (const Index extent : shape) {
    if (extent < 0) reject("an array cannot have the shape ", shape);
    if (__builtin_mul_overflow(nonzero, std::max<Index>(extent, 1), &nonzero) ||
        nonzero > kMostElements) {
      throw std::bad_alloc();
    }
  }
  return std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : nonzero;
}

Layout::Layout(Extents shape) : shape_(std::move(shape)), rows_(1), cols_(1) {
  element_count(shape_);
  if (!shape_.empty()) rows_ = shape_[0];
  for (std::size_t axis = 1; axis < shape_.size(); ++axis) cols_ *= shape_[axis];
}

void Layout::reshape(Extents shape) {
  if (element_count(shape) != size()) reject("cannot reshape ", shape_, " to ", shape);
  *this = Layout(std::move(shape));
}

}  // namespace detail

ArrayView ArrayView::reshaped(Extents shape) const {
  ArrayView view = *this;
  view.reshape(std::move(shape));
  return view;
}

ArrayView ArrayView::slice(Index begin, Index end) const {
  if (ndim() == 0 || begin < 0 || end < begin || end > rows()) {
    reject("cannot take items [", begin, ", ", end, ") of an array of shape ", shape());
  }
  Extents part = shape();
  part[0] = end - begin;
  return visit([&](auto* values) { return ArrayView(values + begin * cols(), std::move(part)); });
}

template <class T>
Array<T> ArrayView::copy() const {
  Array<T> result(shape());
  visit([&](auto* values) {
    parallel_chunks(size(), Index{1} << 19, [&](Index begin, Index end) {
      std::copy(values + begin, values + end, result.data() + begin);
    });
  });
  return result;
}

template Array<float> ArrayView::copy() const;
template Array<double> ArrayView::copy() const;

}  // namespace viewfold
