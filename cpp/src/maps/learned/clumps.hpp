// Pairs that repeat each other, exactly or nearly.
#pragma once

#include <algorithm>
#include <vector>

#include "maps/learned/problem.hpp"

namespace viewfold::learned {

/// The mean of the rows in each group. Groups are numbered from 0, and none is empty.
template <class T>
Array<T> group_means(const Array<T>& rows, const std::vector<Index>& groups) {
  Extents shape = rows.shape();
  shape[0] = *std::max_element(groups.begin(), groups.end()) + 1;
  Array<T> means(shape, T{0});
  std::vector<T> counts(means.rows(), 0);
  for (Index i = 0; i < rows.rows(); ++i) {
    auto mean = means.matrix().row(groups[i]);
    mean += (rows.matrix().row(i) - mean) / ++counts[groups[i]];
  }
  return means;
}

/// A pair with a near copy, as from a burst of frames, is predicted by that copy when left out.
/// If most pairs have one, the errors no longer tell good predictors from bad, so this replaces
/// each clump of the problem's points and targets by its mean.
void merge_clumps(Problem& problem);

}  // namespace viewfold::learned
