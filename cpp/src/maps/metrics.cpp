#include "viewfold/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "maps/neighbours.hpp"
#include "maps/principal_axes.hpp"
#include "maps/samples.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold {
namespace {

void check_matched(const ArrayView& predicted, const ArrayView& truth) {
  check_samples(truth, "truth");
  if (predicted.shape() != truth.shape()) {
    reject("predicted must have the shape of truth, ", truth.shape(), "; got ", predicted.shape());
  }
}

void check_labels(const Array<Index>& labels, std::string_view name, Index count) {
  if (labels.shape() != Extents{count}) {
    reject(name, " must hold one label for each of ", count, " samples; got the shape ",
           labels.shape());
  }
}

/// The factor that gives a direction unit length.
template <class T>
double normaliser(const T* direction, Index size, std::string_view name, Index row) {
  double squared = 0;
  for (Index k = 0; k < size; ++k) squared += static_cast<double>(direction[k]) * direction[k];
  if (squared > 1e-200 && squared < 1e200) return 1 / std::sqrt(squared);
  const double length =
      Eigen::Map<const Eigen::VectorX<T>>(direction, size).template cast<double>().stableNorm();
  if (!std::isnormal(1 / length))
    reject(name, "[", row, "] has the length ", length, ", and so no direction");
  return 1 / length;
}

/// From the chord between the unit vectors, which unlike their inner product resolves tiny angles.
template <class A, class B>
double direction_angle(const A* a, const B* b, Index size, Index row) {
  const double a_factor = normaliser(a, size, "predicted", row),
               b_factor = normaliser(b, size, "truth", row);
  double apart = 0, together = 0;
  for (Index k = 0; k < size; ++k) {
    const double left = a_factor * a[k], right = b_factor * b[k];
    apart += (left - right) * (left - right);
    together += (left + right) * (left + right);
  }
  return 2 * std::atan(std::sqrt(apart / together));
}

template <class T>
Eigen::Matrix3d checked_rotation(const T* values, std::string_view name, Index row) {
  const Eigen::Matrix3d r =
      Eigen::Map<const Eigen::Matrix<T, 3, 3, Eigen::RowMajor>>(values).template cast<double>();
  const double determinant = r(0, 0) * (r(1, 1) * r(2, 2) - r(1, 2) * r(2, 1)) -
                             r(0, 1) * (r(1, 0) * r(2, 2) - r(1, 2) * r(2, 0)) +
                             r(0, 2) * (r(1, 0) * r(2, 1) - r(1, 1) * r(2, 0));
  if (!(r.transpose() * r).isIdentity(1e-3) || determinant < 0) {
    reject(name, "[", row, "] must be a rotation matrix: orthonormal, with determinant 1");
  }
  return r;
}

double rotation_angle(const Eigen::Matrix3d& a, const Eigen::Matrix3d& b) {
  const Eigen::Matrix3d turn = a.transpose() * b;
  return std::atan2((turn - turn.transpose()).norm() / std::sqrt(2.0), turn.trace() - 1);
}

}  // namespace

Array<double> foscttm(const ArrayView& predicted, const ArrayView& truth) {
  check_matched(predicted, truth);
  if (truth.rows() < 2) reject("truth must have at least 2 samples to rank; got 1");
  const Array<Index> closer =
      NeighbourIndex::borrowing(truth, "truth").count_closer_than_own(predicted, "predicted");
  Array<double> shares(closer.shape());
  shares.matrix() = closer.matrix().cast<double>() / static_cast<double>(truth.rows() - 1);
  return shares;
}

Array<double> angular_error(const ArrayView& predicted, const ArrayView& truth) {
  check_matched(predicted, truth);
  const Index size = truth.cols(), axes = truth.ndim();
  if (axes > 1 && (axes == 2 ? size < 2 : sample_shape(truth) != Extents{3, 3})) {
    reject("truth must be (n,) angles, (n, d) directions with d > 1, or (n, 3, 3) rotations; got ",
           "the shape ", truth.shape());
  }
  require_finite(predicted, "predicted");
  require_finite(truth, "truth");
  Array<double> angles({truth.rows()});
  parallel_chunks(truth.rows(), grain_for(100 + 8 * size), [&](Index begin, Index end) {
    predicted.visit([&](auto* a) {
      truth.visit([&](auto* b) {
        constexpr double kTurn = 2 * EIGEN_PI;
        for (Index i = begin; i < end; ++i) {
          if (axes == 1) {
            const double apart = std::abs(static_cast<double>(a[i]) - b[i]);
            const double within = apart < kTurn ? apart : std::fmod(apart, kTurn);
            angles[i] = std::min(within, kTurn - within);
          } else if (axes == 2) {
            angles[i] = direction_angle(a + i * size, b + i * size, size, i);
          } else {
            const Eigen::Matrix3d guess = checked_rotation(a + i * size, "predicted", i);
            angles[i] = rotation_angle(guess, checked_rotation(b + i * size, "truth", i));
          }
        }
      });
    });
  });
  return angles;
}

double label_transfer_accuracy(const ArrayView& predicted, const Array<Index>& labels,
                               const ArrayView& Y, const Array<Index>& y_labels, Index k) {
  check_samples(predicted, "predicted");
  check_samples(Y, "Y");
  if (sample_shape(predicted) != sample_shape(Y)) {
    reject("predicted must have samples of shape ", sample_shape(Y), ", as in Y; got the shape ",
           predicted.shape());
  }
  check_labels(labels, "labels", predicted.rows());
  check_labels(y_labels, "y_labels", Y.rows());
  if (k < 1 || k > Y.rows())
    reject("k must be 1 to ", Y.rows(), ", the number of rows of Y; got ", k);

  const Array<Index> nearest =
      NeighbourIndex::borrowing(Y, "Y").nearest(predicted, k, "predicted").rows;
  Index right = 0;
  std::vector<std::pair<Index, Index>> votes;  // each label and its count, nearest first
  for (Index i = 0; i < predicted.rows(); ++i) {
    votes.clear();
    for (Index j = 0; j < k; ++j) {
      const Index label = y_labels[nearest.row(i)[j]];
      const auto known =
          std::find_if(votes.begin(), votes.end(), [&](auto vote) { return vote.first == label; });
      known == votes.end() ? votes.push_back({label, 1}) : void(++known->second);
    }
    const auto fewer = [](auto a, auto b) { return a.second < b.second; };
    right += std::max_element(votes.begin(), votes.end(), fewer)->first == labels[i];
  }
  return static_cast<double>(right) / static_cast<double>(predicted.rows());
}

}  // namespace viewfold
