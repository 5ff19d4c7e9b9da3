// The Gaussian kernel on X's own space, centred on paired samples.
#pragma once

#include "maps/learned/sites.hpp"

namespace viewfold::learned {

class Centres {
 public:
  explicit Centres(const ArrayView& samples);

  Index size() const { return points_.rows(); }
  /// The length, in X's units, in which squared_distances measures.
  double unit() const { return frame_.unit; }
  /// (queries, centres).
  Array<double> squared_distances(const ArrayView& queries) const;

 private:
  Frame frame_;
  Array<double> points_, squared_norms_;
};

/// exp(-squared_distances / 2 width^2).
Array<double> gaussian(Array<double> squared_distances, double width);

}  // namespace viewfold::learned
