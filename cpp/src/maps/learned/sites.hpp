// The distinct samples of X, and the sets of nodes, fine or coarse, that stand for them.
#pragma once

#include <vector>

#include "viewfold/array.hpp"

namespace viewfold::learned {

/// Moves samples to the origin and scales them to about 1, so that squares neither cancel nor
/// overflow.
struct Frame {
  Array<double> origin;  // (features)
  double unit = 1;       // a power of two

  static Frame around(const ArrayView& samples);
  /// The samples in this frame, as (samples, features). Absurdly far values are clipped.
  Array<double> coordinates(const ArrayView& samples) const;
};

struct Sites {
  /// One row of X for each distinct sample, shuffled so that any leading part is a fair subset.
  /// The shuffle follows the samples' distances from their mean, not their order or units.
  std::vector<Index> rows;
  /// For each row of X, where its sample stands in `rows`.
  std::vector<Index> site_of;
};

Sites find_sites(const ArrayView& X);

/// `count` nodes: the sites themselves, in X's order, if there are no more. Otherwise the first
/// sites, each moved to the mean of those nearest to it, which averages noise away.
RealArray place_nodes(const ArrayView& X, const Sites& sites, Index count);

}  // namespace viewfold::learned
