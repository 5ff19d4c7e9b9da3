// Fitting a model to shapes with missing or doubtful landmarks. The result is the projection of the
// shape that the prior expects, given what was seen, so it joins that of complete shapes smoothly.
#pragma once

#include <optional>

#include "shapes/model_state.hpp"

namespace viewfold {

/// The shapes of one call, and how far each landmark is trusted.
class Queries {
 public:
  Queries(const ArrayView& shapes, const std::optional<ArrayView>& confidences, Index landmarks);

  /// (n, landmarks, 2)
  const ArrayView& batch() const { return batch_; }
  /// As the caller passed them.
  const ArrayView& given() const { return given_; }
  bool has_confidences() const { return confidences_.has_value(); }
  /// Sets (landmarks) numbers from 0 to 1 for shape i, 0 where it has NaN. Returns whether any is
  /// below 1.
  bool trust(Index i, double* confidences) const;
  /// Throws, naming shape i.
  [[noreturn]] void refuse(Index i, const std::string& reason) const;

 private:
  const ArrayView& given_;
  ArrayView batch_;
  const std::optional<ArrayView>& confidences_;
  Index confidence_step_ = 0;
};

/// One thread's means to fit such shapes, a batch at a time.
template <class T>
class GapFit {
 public:
  GapFit(const ShapeModel::State& model, const Queries& queries);

  /// If shape i needs it, its `parameters` are replaced by the next `flush` at the latest.
  void add(Index i, const T* shape, T* parameters);
  void flush();

 private:
  struct Waiting {
    Index shape;
    T* parameters;
  };

  const GapPrior& prior_;
  const Queries& queries_;
  const Index landmarks_, parameters_, capacity_;
  std::vector<Waiting> waiting_;
  Array<double> weights_, weighted_, origins_, sides_, scratch_;
};

}  // namespace viewfold
