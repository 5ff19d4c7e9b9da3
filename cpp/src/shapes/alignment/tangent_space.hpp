// Between aligned shapes and their tangent vectors, as viewfold/shape_pca.hpp defines them.
#pragma once

#include "shapes/alignment/gaussian.hpp"
#include "shapes/alignment/state.hpp"

namespace viewfold::alignment {

class TangentSpace {
 public:
  explicit TangentSpace(const Aligner& aligner) : aligner_(aligner) {}

  /// At most this many components can vary.
  Index dimension() const;
  Freedom freedom() const;

  /// The vectors of the shapes from `first` on, one for each of `rows`. NaN stays NaN.
  void to_vectors(const AlignedShapes& shapes, Index first, Rows rows) const;
  /// Those of all, as (n, landmarks, dims).
  Array<double> vectors(const AlignedShapes& shapes) const;
  /// In place.
  void to_shapes(Rows rows) const;
  /// Aligns anew the shapes of some vectors whose gaps were filled, and replaces the vectors.
  void realign(Rows rows, const std::vector<Gap>& gaps) const;

 private:
  bool is_curved() const { return aligner_.transform == Transform::similarity; }
  auto flat_reference() const {
    return Eigen::RowVectorXd::Map(aligner_.reference.data(), aligner_.reference.size());
  }

  const Aligner& aligner_;
};

}  // namespace viewfold::alignment
