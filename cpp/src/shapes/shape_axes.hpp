// Orthonormal axes in the space of 2-D shapes, laid out for the products with a block of shapes.
#pragma once

#include "shapes/thin_multiply.hpp"

namespace viewfold {

/// Both products work on whole points, with x in the even lanes and y in the odd ones. An axis
/// that moves x alone then shares its lanes with one that moves y alone, at half the cost.
template <class T>
class ShapeAxes {
 public:
  /// One row for each axis. The first `separate` take turns to move x alone and y alone. `combine`
  /// multiplies by `sign`.
  ShapeAxes(const RowMatrix<double>& axes, Index separate, double sign = 1)
      : count_(axes.rows()),
        separate_(separate),
        mixed_(round_up(count_ - separate, 2)),
        to_amounts_({axes.cols() / 2, padded<T>(separate + 2 * mixed_)}, T{0}),
        to_shapes_({count_ - separate / 2, padded<T>(axes.cols())}, T{0}) {
    for (Index j = 0; j < count_; ++j) {
      const Index row = j < separate ? j / 2 : j - separate / 2;
      for (Index i = 0; i < axes.cols(); ++i) {
        const bool is_own_lane = i % 2 == j % 2;
        if (j < separate && !is_own_lane) continue;
        to_amounts_.row(i / 2)[is_own_lane ? j : mixed_ + (j ^ 1)] = static_cast<T>(axes(j, i));
        to_shapes_.row(row)[i] = static_cast<T>(sign * axes(j, i));
      }
    }
  }

  /// Room for what `measure` finds in this many shapes.
  Array<T> amounts_for(Index shapes) const {
    return Array<T>({shapes, padded<T>(separate_ + mixed_ + padded<T>(mixed_))}, T{0});
  }

  /// Starts each row of `amounts` with a shape's coordinates along the axes.
  void measure(const T* shapes, Index rows, Array<T>& amounts) const {
    const Index size = 2 * to_amounts_.rows(), width = half_padded<T>(separate_ + 2 * mixed_);
    with_isa([&](auto isa) {
      using Product = kernels::ThinProduct<isa, T>;
      Product::multiply({shapes, rows, size, size, 1},
                        detail::strided<const T>(to_amounts_.matrix()), nullptr,
                        {amounts.data(), rows, width, amounts.cols(), 1}, size);
      Product::add_crossed({amounts.data() + separate_, rows, mixed_, amounts.cols(), 1});
    });
  }

  /// The shapes with these coordinates, plus `onto` if it is given.
  void combine(const Array<T>& amounts, Index rows, Index size, T* shapes,
               const T* onto = nullptr) const {
    with_isa([&](auto isa) {
      kernels::ThinProduct<isa, T>::multiply({amounts.data(), rows, count_, amounts.cols(), 1},
                                             detail::strided<const T>(to_shapes_.matrix()), onto,
                                             {shapes, rows, size, size, 1}, separate_);
    });
  }

 private:
  Index count_, separate_, mixed_;
  Array<T> to_amounts_;  // (landmarks, padded): each axis in its own lane, then in the other one
  Array<T> to_shapes_;   // (axes, counting a separate pair as one; 2 * landmarks, padded)
};

}  // namespace viewfold
