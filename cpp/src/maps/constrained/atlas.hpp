// The charts of one set: an anchor and an orthonormal basis of the tangent space at each.
#pragma once

#include <vector>

#include "kernels/frames.hpp"
#include "maps/samples.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"
#include "viewfold/constrained_map.hpp"

namespace viewfold::constrained {

class Atlas {
 public:
  /// `anchors` is (charts, ...) and sets the precision. `tangents` is (charts, dim, ...).
  Atlas(const ArrayView& anchors, const ArrayView& tangents);

  Index charts() const { return charts_; }
  Index dim() const { return dim_; }
  Index features() const { return features_; }
  const Extents& sample_shape() const { return sample_shape_; }
  RealArray anchors() const { return rows_of_frames(0, 1, batch_shape(charts_, sample_shape_)); }
  RealArray tangents() const {
    return rows_of_frames(1, dim_, batch_shape(charts_, batch_shape(dim_, sample_shape_)));
  }

  /// The coordinates of each point in its own row of `charts` (eqs. 1 and 2).
  Array<double> coordinates(const ArrayView& points, const Array<Index>& charts) const;
  /// The points that a placement describes: the weighted sum over their charts (eqs. 4 and 29).
  RealArray blend(const Placement& placement) const;

  /// Calls function(kernels, frames), with the kernels::Frames and the FrameSet of this atlas.
  template <class Function>
  decltype(auto) visit(const Function& function) const {
    return frames_.visit([&](const auto& frames) {
      using T = ElementOf<decltype(frames.data())>;
      return with_isa([&](auto isa) {
        return function(kernels::Frames<isa, T>{},
                        kernels::FrameSet<T>{frames.data(), dim_, features_, frames.shape(2)});
      });
    });
  }

  /// Calls task(first, last) on ranges of row numbers that cover `charts`. Where frames are large,
  /// rows of the same nearest chart come together, so that their frames stay in the cache.
  template <class Task>
  void for_rows(const Array<Index>& charts, const Task& task) const {
    const std::vector<Index> order = visiting_order(charts);
    const Index grain =
        std::max<Index>(grain_for(charts.cols() * (1 + dim_) * (features_ + 32)), 32);
    parallel_chunks(charts.rows(), grain, [&](Index begin, Index end) {
      task(order.data() + begin, order.data() + end);
    });
  }

 private:
  RealArray rows_of_frames(Index first, Index count, const Extents& shape) const;
  std::vector<Index> visiting_order(const Array<Index>& charts) const;

  Index charts_, dim_, features_;
  Extents sample_shape_;
  RealArray frames_;
};

/// Rejects a query whose coordinate a float or double T could not safely blend.
[[noreturn]] void reject_distant(Index query);

/// Writes what Frames::blend needs for row i of a placement, and returns how many charts count.
template <class T>
Index mix_of(const Placement& placement, Index i, Index dim, T* mix) {
  const Index most = placement.charts.cols();
  const double *weights = placement.weights.row(i), *along = placement.coordinates.row(i);
  for (Index c = 0; c < most; ++c) {
    *mix++ = static_cast<T>(weights[c]);
    for (Index a = 0; a < dim; ++a) {
      const double weighted = weights[c] * *along++;
      if (!(std::abs(weighted) < std::numeric_limits<T>::max() / 1024)) reject_distant(i);
      *mix++ = static_cast<T>(weighted);
    }
  }
  Index count = most;
  while (count > 1 && weights[count - 1] == 0) --count;
  return count;
}

}  // namespace viewfold::constrained
