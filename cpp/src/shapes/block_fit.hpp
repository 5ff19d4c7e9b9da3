// From a block of 2-D shapes to a model's parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "shapes/gap_fit.hpp"
#include "shapes/model_blocks.hpp"

namespace viewfold {

template <class T>
double scale_of(const T* parameters, const ModelAxes<T>& axes) {
  const Eigen::Vector4d affine =
      Eigen::Map<const Eigen::Matrix<T, 4, 1>>(parameters + kFirstAffine).template cast<double>();
  const double squares = affine.squaredNorm() /
                         (axes.lengths[0] * axes.lengths[0] + axes.lengths[1] * axes.lengths[1]);
  if (std::isnormal(squares)) return std::sqrt(squares);
  return affine.stableNorm() / std::hypot(axes.lengths[0], axes.lengths[1]);
}

/// Each task has its own.
template <class T>
class BlockFit {
 public:
  /// `shapes` are the elements of `queries`. `limits` is empty unless coefficients are clamped.
  BlockFit(const ShapeModel::State& model, const Queries& queries, const T* shapes,
           const Array<double>& limits)
      : model_(model),
        axes_(model.axes<T>()),
        queries_(queries),
        shapes_(shapes),
        limits_(limits),
        parameters_(axes_.amounts_for(std::min(queries.batch().rows(), block_rows(model)))) {}

  /// One row of parameters for each of the shapes from `first` on, valid until the next call.
  const Array<T>& operator()(Index first, Index rows) {
    const Index size = 2 * model_.landmarks();
    const T* shapes = shapes_ + first * size;
    axes_.measure(shapes, rows, parameters_);
    // NaN anywhere in a shape reaches its translation.
    for (Index i = 0; i < rows; ++i) {
      if (!queries_.has_confidences() && is_placed(i)) continue;
      if (!gaps_) gaps_.emplace(model_, queries_);
      gaps_->add(first + i, shapes + i * size, parameters_.row(i));
    }
    if (gaps_) {
      gaps_->flush();
      for (Index i = 0; i < rows; ++i) {
        if (!is_placed(i)) queries_.refuse(first + i, "is too large to fit");
      }
    }
    for (Index i = 0; i < rows && !limits_.empty(); ++i) clamp(parameters_.row(i));
    return parameters_;
  }

 private:
  bool is_placed(Index i) const {
    return std::isfinite(parameters_.row(i)[0] + parameters_.row(i)[1]);
  }

  void clamp(T* parameters) const {
    const double scale = scale_of(parameters, axes_);
    T* coefficients = parameters + kFirstComponent;
    for (Index j = 0; j < limits_.size(); ++j) {
      const auto most = static_cast<T>(scale * limits_[j]);
      coefficients[j] = std::min(std::max(coefficients[j], -most), most);
    }
  }

  const ShapeModel::State& model_;
  const ModelAxes<T>& axes_;
  const Queries& queries_;
  const T* shapes_;
  const Array<double>& limits_;
  Array<T> parameters_;
  std::optional<GapFit<T>> gaps_;
};

}  // namespace viewfold
