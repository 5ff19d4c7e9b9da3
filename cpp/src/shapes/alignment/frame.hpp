// The geometry of one reference shape under the landmarks' weights.
#pragma once

#include "viewfold/array.hpp"

namespace viewfold::alignment {

/// A shape as (dims, landmarks).
using Axes = RowMatrix<double>;
using Weights = Eigen::RowVectorXd;
/// In 2-D, the third row and column are unused.
using Square = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

Eigen::Vector3d centroid(const Axes& shape, const Weights& weights);
Axes centred(const Axes& shape, const Weights& weights);
/// About the origin.
double squared_size(const Axes& shape, const Weights& weights);
Square scatter(const Axes& shape, const Weights& weights);
/// first * diag(weights) * second^T, where that is known to be symmetric.
Square products(const Axes& first, const Axes& second, const Weights& weights);

/// Centred, with orthonormal rows; or zeros in the directions where the shape is flat.
Axes whitened(const Axes& shape, const Weights& weights);

Axes transformed(const Square& linear, const Axes& shape);
Square mirror();
double determinant(const double* matrix, Index dims);

/// A power of a positive semi-definite matrix, which leaves its null space at zero.
Square power(const Square& matrix, double exponent);
Eigen::Vector3d rising_eigenvalues(const Square& symmetric);

/// The rotation nearest to each of (count, dims, dims) matrices.
void nearest_rotations(const double* matrices, Index count, Index dims, bool may_reflect,
                       double* nearest);
Square nearest_rotation(const Square& matrix, Index dims);

}  // namespace viewfold::alignment
