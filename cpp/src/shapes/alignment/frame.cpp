#include "shapes/alignment/frame.hpp"

#include <cmath>

#include "kernels/procrustes.hpp"
#include "support/dispatch.hpp"
#include "support/eigenpairs.hpp"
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
  Square sums = Square::Zero();
  for (Index a = 0; a < shape.rows(); ++a) {
    for (Index b = 0; b <= a; ++b) {
      sums(a, b) = sums(b, a) = shape.row(a).cwiseProduct(shape.row(b)).dot(weights);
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
  const Eigenpairs pairs = leading_eigenpairs(RowMatrix<double>(matrix), 3);
  Square sum = Square::Zero();
  for (Index k = 0; k < 3 && pairs.values[k] > 1e-15 * pairs.values[0]; ++k) {
    const Eigen::Vector3d axis(pairs.vectors.row(k));
    sum += std::pow(pairs.values[k], exponent) * axis * axis.transpose();
  }
  return sum;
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
