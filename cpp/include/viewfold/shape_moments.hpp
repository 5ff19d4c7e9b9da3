#pragma once

#include <memory>

#include "viewfold/array.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {

struct ShapeSums;

/// All that the subspace models need to know of 3-D shapes: their number, and the sum and second
/// moment of the centred shapes. These add across chunks, files and machines.
class ShapeMoments : public Saveable<ShapeMoments> {
 public:
  /// The second moment takes 72 * landmarks^2 bytes: 1.2 GB at this limit.
  static constexpr Index kMostLandmarks = 4096;

  /// `shapes` is (n, landmarks, 3).
  explicit ShapeMoments(const ArrayView& shapes);
  ShapeMoments operator+(const ShapeMoments& other) const;

  Index n_shapes() const;
  Index n_landmarks() const;
  /// (landmarks, 3): the mean of the centred shapes.
  Array<double> mean() const;
  /// (landmarks, 3, landmarks, 3): the mean of their outer products.
  Array<double> second_moment() const;
  /// For the library's own use.
  const std::shared_ptr<const ShapeSums>& sums() const { return sums_; }

  ModelFile to_file() const;
  static ShapeMoments from_file(const ModelFile& file);

 private:
  explicit ShapeMoments(ShapeSums&& sums);

  std::shared_ptr<const ShapeSums> sums_;
};

}  // namespace viewfold
