// A Gaussian over shapes, each flattened to a row, and the likeliest values of hidden coordinates.
#pragma once

#include <Eigen/Cholesky>
#include <vector>

#include "shapes/alignment/specimens.hpp"
#include "support/eigenpairs.hpp"

namespace viewfold::alignment {

using Matrix = RowMatrix<double>;
using Rows = Eigen::Map<Matrix>;

/// The coordinates that are NaN in one row.
struct Gap {
  Index row;
  std::vector<Index> coordinates;
};

/// Lists the NaN of `rows`, and sets them to zero.
std::vector<Gap> take_gaps(Rows rows);

/// Orthonormal rows with the span of `rows`, and their singular values. Those below a millionth of
/// the largest are left out.
Eigenpairs singular_directions(const Matrix& rows);

/// The ways in which a transform can move the reference, to first order. A fit to part of a shape
/// is a little off in these directions, so they are left almost free.
struct Freedom {
  Freedom(const Axes& reference, Fit fit, double squared_size);
  void remove_from(Matrix& rows) const;

  Matrix directions;  // orthonormal rows
  double variance;
};

/// Its covariance is noise * (I - F F^T)^-1, where the columns of F are orthogonal.
class ShapeGaussian {
 public:
  /// `modes` are orthogonal to the freedom and have their whole variances as values. `noise` is the
  /// variance in every other direction.
  ShapeGaussian(const Freedom& freedom, const Eigenpairs& modes, double noise);

  const Matrix& factor() const { return factor_; }
  double noise() const { return noise_; }

  /// Sets the hidden coordinates of deviations from the mean. Returns the sum of squared changes.
  double fill(Rows rows, const std::vector<Gap>& gaps) const;

 private:
  Matrix factor_;
  double noise_;
};

/// Divides by the block of I - F F^T that belongs to a gap, on the smaller of its two sides.
class GapSolver {
 public:
  explicit GapSolver(const ShapeGaussian& gaussian) : factor_(gaussian.factor()) {}

  void prepare(const Gap& gap);
  /// The rows of F in the gap.
  const Matrix& part() const { return part_; }
  /// In place; `columns` has a row for each hidden coordinate.
  void solve(Matrix& columns);

 private:
  bool is_long() const { return part_.rows() > part_.cols(); }

  const Matrix& factor_;
  Matrix part_, block_, inner_;
  Eigen::LLT<Matrix> cholesky_;
};

}  // namespace viewfold::alignment
