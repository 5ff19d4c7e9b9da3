// Stacking: the average of several predictors that has the least leave-one-out error.
#pragma once

#include <vector>

#include "viewfold/array.hpp"

namespace viewfold::learned {

struct Blend {
  std::vector<double> shares;  // not negative, and summing to one
  /// (probes, outputs). Each row uses shares that were chosen without it.
  Array<double> left_out;
};

/// Each predictor's residuals are (probes, outputs). There is at least one predictor.
Blend blend(const std::vector<const Array<double>*>& residuals);

}  // namespace viewfold::learned
