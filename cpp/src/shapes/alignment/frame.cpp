#include "shapes/alignment/frame.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "kernels/procrustes.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"

namespace viewfold::alignment {

Eigen::Vector3d centroid(const Axes& shape, const Weights& weights) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (Index a = 0; a < shape.rows(); ++a) sum[a] = shape.row(a).dot(weights);
  return sum / weights.sum();
}

Axes centred(const Axes& shape, const Weights& weights) {
  return shape.colwise() - centroid(shape, weights).head(shape.rows());
}

double squared_size(const Axes& shape, const Weights& weights) {
  double sum = 0;
  for (const auto& axis : shape.rowwise()) sum += axis.cwiseAbs2().dot(weights);
  return sum;
}

Square scatter(const Axes& shape, const Weights& weights) {
  return products(shape, shape, weights);
}

Square products(const Axes& first, const Axes& second, const Weights& weights) {
  Square sums = Square::Zero();
  for (Index a = 0; a < first.rows(); ++a) {
    for (Index b = 0; b <= a; ++b) {
      sums(a, b) = sums(b, a) = first.row(a).cwiseProduct(second.row(b)).dot(weights);
    }
  }
  return sums;
}

Axes whitened(const Axes& shape, const Weights& weights) {
  const Axes about_centroid = centred(shape, weights);
  return transformed(power(scatter(about_centroid, weights), -0.5), about_centroid);
}

Axes transformed(const Square& linear, const Axes& shape) {
  Axes image = Axes::Zero(shape.rows(), shape.cols());
  for (Index a = 0; a < shape.rows(); ++a) {
    for (Index b = 0; b < shape.rows(); ++b) image.row(a) += linear(a, b) * shape.row(b);
  }
  return image;
}

Square mirror() { return Eigen::Vector3d(-1, 1, 1).asDiagonal(); }

double determinant(const double* m, Index dims) {
  if (dims == 2) return m[0] * m[3] - m[1] * m[2];
  return m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
         m[2] * (m[3] * m[7] - m[4] * m[6]);
}

Square power(const Square& matrix, double exponent) {
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> pairs(matrix);
  Eigen::Vector3d values = pairs.eigenvalues();
  const double least = std::max(1e-15 * values[2], 0.0);
  for (double& value : values) value = value > least ? std::pow(value, exponent) : 0;
  return pairs.eigenvectors() * values.asDiagonal() * pairs.eigenvectors().transpose();
}

Eigen::Vector3d rising_eigenvalues(const Square& symmetric) {
  return Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(symmetric).eigenvalues();
}

void nearest_rotations(const double* matrices, Index count, Index dims, bool may_reflect,
                       double* nearest) {
  parallel_chunks(count, grain_for(500), [&](Index begin, Index end) {
    const Index at = begin * dims * dims;
    with_isa([&](auto isa) {
      kernels::Procrustes<isa>::rotations(matrices + at, end - begin, dims, may_reflect,
                                          nearest + at);
    });
  });
}

Square nearest_rotation(const Square& matrix, Index dims) {
  RowMatrix<double> used = matrix.topLeftCorner(dims, dims), nearest(dims, dims);
  nearest_rotations(used.data(), 1, dims, false, nearest.data());
  Square rotation = Square::Zero();
  rotation.topLeftCorner(dims, dims) = nearest;
  return rotation;
}

}  // namespace viewfold::alignment
