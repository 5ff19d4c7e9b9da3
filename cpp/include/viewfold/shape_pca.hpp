// Principal components of aligned shapes, in the tangent space at their reference.
//
// After a similarity fit, a shape's tangent vector points from the reference towards it and is as
// long as their Riemannian distance. After the other fits it is the aligned shape minus the
// reference.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "viewfold/array.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {

/// Made by Alignment::pca. Immutable, cheap to copy, and safe to share between threads.
class ShapePCA : public Saveable<ShapePCA> {
 public:
  struct State;
  explicit ShapePCA(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  Index n_components() const { return variances().size(); }
  /// (landmarks, dims): the shape whose scores are zero.
  Array<double> mean() const;
  /// (components, landmarks, dims), orthonormal.
  const Array<double>& components() const;
  /// (components), falling, with the divisor n - 1.
  const Array<double>& variances() const;
  /// Discarded components included.
  double total_variance() const;
  /// (n, components), for the shapes of the alignment.
  const Array<double>& scores() const;
  const std::vector<std::string>& names() const;

  /// Aligns shapes (..., landmarks, dims) and gives their scores (..., components). NaN marks a
  /// missing landmark.
  Array<double> project(const ArrayView& shapes) const;
  /// Aligned shapes (..., landmarks, dims) from scores (..., k). Components past k get zero.
  Array<double> synthesize(const ArrayView& scores) const;

  ModelFile to_file() const;
  static ShapePCA from_file(const ModelFile& file);

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace viewfold
