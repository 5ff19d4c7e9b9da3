// The arrays that go into and come out of the library. All are dense and row-major.
//
// Eigen appears here only in inline views. No Eigen object is stored or crosses into the compiled
// library, so callers may use other vector flags, or another Eigen version, than it was built with.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace viewfold {

using Index = std::int64_t;
using Extents = std::vector<Index>;

template <class T>
using RowMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace detail {

void* allocate(std::size_t bytes);
void release(void* memory) noexcept;

/// The product of the extents. Throws std::bad_alloc if no memory could hold that many.
Index element_count(const Extents& shape);

/// Cache-line aligned, and leaves new elements unset: most are overwritten at once. A std::vector
/// with its own allocator would visit every element to destroy it, unless optimised hard.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t count)
      : count_(count), data_(count == 0 ? nullptr : static_cast<T*>(allocate(count * sizeof(T)))) {
    std::uninitialized_default_construct_n(data_, count);
  }
  Buffer(std::size_t count, T value) : Buffer(count) { std::fill_n(data_, count, value); }
  Buffer(const Buffer& other) : Buffer(other.count_) { std::copy_n(other.data_, count_, data_); }
  Buffer(Buffer&& other) noexcept
      : count_(std::exchange(other.count_, 0)), data_(std::exchange(other.data_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(count_, other.count_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~Buffer() { release(data_); }

  T* data() const { return data_; }

 private:
  std::size_t count_ = 0;
  T* data_ = nullptr;
};

/// Reads an array as a table: its first axis by all the others.
class Layout {
 public:
  const Extents& shape() const { return shape_; }
  Index shape(Index axis) const { return shape_[static_cast<std::size_t>(axis)]; }
  Index ndim() const { return static_cast<Index>(shape_.size()); }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  bool empty() const { return size() == 0; }

 protected:
  Layout() = default;
  explicit Layout(Extents shape);
  void reshape(Extents shape);

 private:
  Extents shape_{0};
  Index rows_ = 0, cols_ = 1;
};

}  // namespace detail

/// An array that owns its elements.
template <class T>
class Array : public detail::Layout {
 public:
  Array() = default;
  /// The elements are left unset.
  explicit Array(std::initializer_list<Index> shape) : Array(Extents(shape)) {}
  explicit Array(Extents shape) : Layout(std::move(shape)), values_(count()) {}
  Array(Extents shape, T value) : Layout(std::move(shape)), values_(count(), value) {}

  using Layout::reshape;

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }
  T* row(Index i) { return data() + i * cols(); }
  const T* row(Index i) const { return data() + i * cols(); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

  /// The first axis by all the others.
  Eigen::Map<RowMatrix<T>> matrix() { return {data(), rows(), cols()}; }
  Eigen::Map<const RowMatrix<T>> matrix() const { return {data(), rows(), cols()}; }
  /// Item i of the first axis, as the second axis by the rest: one shape of (n, landmarks, dims).
  Eigen::Map<RowMatrix<T>> item(Index i) { return {row(i), shape(1), item_cols()}; }
  Eigen::Map<const RowMatrix<T>> item(Index i) const { return {row(i), shape(1), item_cols()}; }

 private:
  std::size_t count() const { return static_cast<std::size_t>(size()); }
  Index item_cols() const { return shape(1) == 0 ? 0 : cols() / shape(1); }

  detail::Buffer<T> values_;
};

class ArrayView;

/// A result with the precision of the input that it was computed from.
class RealArray {
 public:
  RealArray() = default;
  RealArray(Array<float> values) : values_(std::move(values)) {}
  RealArray(Array<double> values) : values_(std::move(values)) {}

  /// The elements. Throws std::bad_variant_access if they are not of type T.
  template <class T>
  const Array<T>& as() const {
    return std::get<Array<T>>(values_);
  }
  /// Calls `function` with the Array<float> or the Array<double>.
  template <class Function>
  decltype(auto) visit(Function&& function) const& {
    return std::visit(std::forward<Function>(function), values_);
  }
  template <class Function>
  decltype(auto) visit(Function&& function) && {
    return std::visit(std::forward<Function>(function), std::move(values_));
  }
  inline ArrayView view() const;

 private:
  std::variant<Array<double>, Array<float>> values_;
};

/// The caller's float or double array, read in place. It must outlive the call it is passed to.
class ArrayView : public detail::Layout {
 public:
  ArrayView() = default;
  ArrayView(const float* data, Extents shape)
      : Layout(std::move(shape)), data_(data), is_float_(true) {}
  ArrayView(const double* data, Extents shape) : Layout(std::move(shape)), data_(data) {}
  ArrayView(const Array<float>& array) : ArrayView(array.data(), array.shape()) {}
  ArrayView(const Array<double>& array) : ArrayView(array.data(), array.shape()) {}
  ArrayView(const RealArray& array) : ArrayView(array.view()) {}

  /// A row-major Eigen matrix, map or block of whole rows; or a vector, which gets one axis.
  /// A column-major matrix with one sample per column is passed as its transpose().
  template <class Derived>
  ArrayView(const Eigen::DenseBase<Derived>& matrix)
      : ArrayView(matrix.derived().data(), Derived::IsVectorAtCompileTime
                                               ? Extents{matrix.size()}
                                               : Extents{matrix.rows(), matrix.cols()}) {
    static_assert(Derived::IsRowMajor || Derived::IsVectorAtCompileTime,
                  "pass a row-major matrix, or the transpose() of a column-major one");
    const Derived& plain = matrix.derived();
    if ((plain.innerSize() > 1 && plain.innerStride() != 1) ||
        (plain.outerSize() > 1 && plain.outerStride() != plain.innerSize())) {
      throw std::invalid_argument("an Eigen view must have no gaps between its elements or rows");
    }
  }

  /// The same elements under other extents, such as {n, landmarks, 3}.
  ArrayView reshaped(Extents shape) const;
  /// Items [begin, end) of the first axis.
  ArrayView slice(Index begin, Index end) const;
  /// A copy with elements of type T, which is float or double.
  template <class T>
  Array<T> copy() const;

  bool is_float() const { return is_float_; }
  /// Calls `function` with the first element's address, as const float* or const double*.
  template <class Function>
  decltype(auto) visit(Function&& function) const {
    if (is_float_) return function(static_cast<const float*>(data_));
    return function(static_cast<const double*>(data_));
  }

 private:
  const void* data_ = nullptr;
  bool is_float_ = false;
};

inline ArrayView RealArray::view() const {
  return visit([](const auto& array) { return ArrayView(array); });
}

/// The element type behind the pointer that ArrayView::visit passes.
template <class Pointer>
using ElementOf = std::remove_const_t<std::remove_pointer_t<Pointer>>;

}  // namespace viewfold
