// What every map from one data set to another can do.
#pragma once

#include "viewfold/array.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {

/// For each query, its k nearest rows, nearest first. Of rows equally far, the lower comes first.
struct Neighbours {
  Array<Index> rows;        // (queries, k)
  Array<double> distances;  // (queries, k), Euclidean
};

/// A fitted map from X's space to Y's. It holds no reference to the arrays it was fitted on, and
/// may be shared between threads.
///
/// `X_new` is one sample, shaped like those of X, or a batch with one more axis in front, whose
/// samples may also be flattened. The results for one sample lack the batch axis.
class Mapping : public Saveable<Mapping> {
 public:
  virtual ~Mapping() = default;

  /// Points in Y's space, with the shape and precision of Y's samples.
  RealArray predict(const ArrayView& X_new) const;
  /// The row of Y that fits each query best.
  Array<Index> match(const ArrayView& X_new) const;
  /// The k rows of Y that fit each query best, and their distances from its prediction.
  Neighbours nearest(const ArrayView& X_new, Index k) const;
  /// Each query's distance to the nearest sample of X that the map keeps, over the median of that
  /// distance among the training samples. Far above 1, the map is extrapolating.
  Array<double> novelty(const ArrayView& X_new) const;

  /// The shape of one sample of X, and of Y.
  const Extents& input_shape() const { return input_shape_; }
  const Extents& output_shape() const { return output_shape_; }
  /// The number of rows of Y.
  virtual Index n_targets() const = 0;
  virtual ModelFile to_file() const = 0;

 protected:
  Mapping(Extents input_shape, Extents output_shape)
      : input_shape_(std::move(input_shape)), output_shape_(std::move(output_shape)) {}
  Mapping(const Mapping&) = default;
  Mapping& operator=(const Mapping&) = default;

  /// The queries with a batch axis, whether or not they came with one.
  ArrayView as_batch(const ArrayView& X_new) const;
  /// The shape of a result that has `each` for every query.
  Extents result_shape(const ArrayView& X_new, const Extents& each) const;

  // These get a batch of the right width. It may be empty, or hold values that are not finite.
  virtual RealArray predict_batch(const ArrayView& queries) const = 0;
  virtual Neighbours nearest_batch(const ArrayView& queries, Index k) const = 0;
  virtual Array<double> novelty_batch(const ArrayView& queries) const = 0;

 private:
  Extents input_shape_, output_shape_;
};

}  // namespace viewfold
