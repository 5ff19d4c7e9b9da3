#include "viewfold/mapping.hpp"

#include <algorithm>

#include "maps/samples.hpp"
#include "support/checks.hpp"

namespace viewfold {

ArrayView Mapping::as_batch(const ArrayView& X_new) const {
  if (X_new.shape() == input_shape_) {
    require_finite(X_new, "X_new");  // here, so that the error's index has no batch axis
    return X_new.reshaped(batch_shape(1, input_shape_));
  }
  const bool is_flattened =
      X_new.ndim() == 2 && X_new.cols() == detail::element_count(input_shape_);
  if (!is_flattened && (X_new.ndim() == 0 || sample_shape(X_new) != input_shape_)) {
    reject("X_new must be one sample of shape ", input_shape_,
           ", as in X, or a batch with one more axis in front; got the shape ", X_new.shape());
  }
  return X_new;
}

Extents Mapping::result_shape(const ArrayView& X_new, const Extents& each) const {
  return X_new.shape() == input_shape_ ? each : batch_shape(X_new.rows(), each);
}

RealArray Mapping::predict(const ArrayView& X_new) const {
  RealArray points = predict_batch(as_batch(X_new));
  return reshaped(std::move(points), result_shape(X_new, output_shape_));
}

Array<Index> Mapping::match(const ArrayView& X_new) const {
  Array<Index> rows = nearest(X_new, 1).rows;
  rows.reshape(result_shape(X_new, {}));
  return rows;
}

Neighbours Mapping::nearest(const ArrayView& X_new, Index k) const {
  const ArrayView queries = as_batch(X_new);
  if (k < 1 || k > n_targets()) {
    reject("k must be 1 to ", n_targets(), ", the number of rows of Y; got ", k);
  }
  // The predictions are only a step on the way, so never hold many of them.
  constexpr Index kMostValues = Index{1} << 24;
  const Index step = std::max<Index>(kMostValues / detail::element_count(output_shape_), 64);
  Neighbours found;
  if (queries.rows() <= step) {
    found = nearest_batch(queries, k);
  } else {
    require_finite(queries, "X_new");
    found = {Array<Index>({queries.rows(), k}), Array<double>({queries.rows(), k})};
    for (Index first = 0; first < queries.rows(); first += step) {
      const Neighbours part =
          nearest_batch(queries.slice(first, std::min(first + step, queries.rows())), k);
      std::copy(part.rows.begin(), part.rows.end(), found.rows.row(first));
      std::copy(part.distances.begin(), part.distances.end(), found.distances.row(first));
    }
  }
  found.rows.reshape(result_shape(X_new, {k}));
  found.distances.reshape(result_shape(X_new, {k}));
  return found;
}

Array<double> Mapping::novelty(const ArrayView& X_new) const {
  Array<double> scores = novelty_batch(as_batch(X_new));
  scores.reshape(result_shape(X_new, {}));
  return scores;
}

}  // namespace viewfold
