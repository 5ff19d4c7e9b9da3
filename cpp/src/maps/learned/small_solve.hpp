#pragma once

#include <Eigen/Cholesky>

#include "viewfold/array.hpp"

namespace viewfold::learned {

/// right = matrix^-1 right, for a small positive definite matrix, which is overwritten.
inline void solve_small(double* matrix, Index size, double* right) {
  Eigen::Map<Eigen::MatrixXd> square(matrix, size, size);
  Eigen::Map<Eigen::VectorXd> vector(right, size);
  Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(square).solveInPlace(vector);
}

}  // namespace viewfold::learned
