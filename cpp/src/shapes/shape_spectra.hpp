// What alignment shares with the subspace models. Each call takes 2-D or 3-D shapes that passed
// require_shapes, centres every shape D (landmarks, dims) on the fly, copies none, and takes the
// cheapest route for their number and size. NaN or infinity is rejected under `name`.
#pragma once

#include <string_view>

#include "support/eigenpairs.hpp"
#include "viewfold/component_count.hpp"
#include "viewfold/shape_model.hpp"

namespace viewfold {

/// The leading eigenpairs of mean(D D^T), which is (landmarks, landmarks). Of the `count` asked
/// for, those past the numerical rank are left out.
Eigenpairs landmark_eigenpairs(const ArrayView& shapes, std::string_view name, Index count);

struct PrincipalComponents {
  Array<double> mean;  // (landmarks, dims), centred
  Eigenpairs pairs;    // of the covariance of vec(D), with the divisor n
  double total;        // its trace
};

/// `wanted` has passed require_components.
PrincipalComponents principal_components(const ArrayView& shapes, std::string_view name,
                                         ComponentCount wanted);

/// The model of 2-D shapes as they stand: the single identity view. It checks all its arguments.
ShapeModel flat_shape_model(const ArrayView& shapes, std::string_view name,
                            const ModelOptions& options);

}  // namespace viewfold
