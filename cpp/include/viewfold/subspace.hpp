// Subspace Procrustes Analysis (Perez-Sala, De la Torre, Igual, Escalera and Angulo, 2014): 2-D
// models of 3-D shapes D_i, seen through the orthographic cameras P of a viewing domain. They
// minimise the mean of |P D_i - A M - sum_j c_j B_j|^2, first over the reference M and then over
// the basis B, with A and c free for each shape and view.
#pragma once

#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "viewfold/shape_model.hpp"
#include "viewfold/shape_moments.hpp"
#include "viewfold/views.hpp"

namespace viewfold {

/// Complete 3-D shapes (n, landmarks >= 3, 3), read in place, or their moments.
struct TrainingShapes {
  template <class Shapes, std::enable_if_t<std::is_convertible_v<Shapes, ArrayView>, int> = 0>
  TrainingShapes(const Shapes& shapes) : source(ArrayView(shapes)) {}
  TrainingShapes(const ShapeMoments& moments) : source(moments) {}

  std::variant<ArrayView, ShapeMoments> source;
};

/// Continuous SPA, eq. 14.
ShapeModel cspa(const TrainingShapes& shapes, const Views& views, const ModelOptions& options = {});
/// Discrete SPA, eq. 10, over `rotations` (r, 3, 3).
ShapeModel dspa(const TrainingShapes& shapes, const ArrayView& rotations,
                const ModelOptions& options = {});
/// Continuous Procrustes analysis, eq. 6: a model with the reference and no components.
ShapeModel cpa(const TrainingShapes& shapes, const Views& views,
               const std::vector<std::string>& names = {});
/// Projected Procrustes analysis, eq. 3: the same over `rotations`.
ShapeModel ppa(const TrainingShapes& shapes, const ArrayView& rotations,
               const std::vector<std::string>& names = {});

/// Two models with the reference of `cspa`, whose covariances add up to its own (eq. 25).
struct SeparateBases {
  ShapeModel viewpoint;    // from turning the mean shape: all its components, at most six
  ShapeModel deformation;  // from the shapes' differences from the mean: `n_components` of them
};

/// The shapes must share a body frame, or their turning counts as deformation.
SeparateBases separate_bases(const TrainingShapes& shapes, const Views& views,
                             const ModelOptions& options = {});

}  // namespace viewfold
