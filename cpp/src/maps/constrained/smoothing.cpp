// Smoothing a sequence on the tangent spaces. Each chart averages the coordinates of the nearby
// frames that belong to it, and its weight fades in and out over the same window.
#include <algorithm>
#include <cmath>

#include "maps/constrained/model.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

using namespace constrained;

/// The shares of the frames [begin, end) in the value, at `now`, of their weighted straight-line
/// fit. Unlike a plain mean, it does not drag the ends of a steady motion inward.
Eigen::ArrayXd line_fit_shares(Index begin, Index end, Index now, double width) {
  const Eigen::ArrayXd times = Eigen::ArrayXd::LinSpaced(end - begin, begin - now, end - 1 - now);
  if (times.size() == 1) return Eigen::ArrayXd::Ones(1);
  Eigen::ArrayXd window = (-0.5 * (times / width).square()).exp();
  window /= window.sum();
  const double mean = (window * times).sum(), variance = (window * (times - mean).square()).sum();
  return window * (1 - mean * (times - mean) / variance);
}

}  // namespace

SmoothedSequence ConstrainedMap::smooth(const ArrayView& X_new, double width) const {
  const ArrayView queries = as_batch(X_new);
  if (!(width >= 0 && std::isfinite(width))) {
    reject("width must be a finite number of frames, 0 or more; got ", width);
  }
  const Placement placement = model_->carry_over(queries);
  const Atlas& target = model_->target;
  const Index count = queries.rows(), mix_width = 1 + target.dim();
  const auto reach = static_cast<Index>(std::min<double>(4 * width, count));

  RealArray predicted = target.visit([&](auto kernels, auto frames) {
    using T = ElementOf<decltype(frames.data)>;
    Array<T> points(batch_shape(count, output_shape()));
    const Index work = placement.charts.cols() * mix_width * (target.features() + 16 * reach + 32);
    parallel_chunks(count, grain_for(work), [&](Index first, Index last) {
      std::vector<Index> charts;
      std::vector<T> own(placement.charts.cols() * mix_width), mix;
      for (Index now = first; now < last; ++now) {
        const Index begin = std::max<Index>(now - reach, 0), end = std::min(now + reach + 1, count);
        const Eigen::ArrayXd shares = line_fit_shares(begin, end, now, width);
        charts.clear();
        mix.clear();
        for (Index frame = begin; frame < end; ++frame) {
          const Index used = mix_of(placement, frame, target.dim(), own.data());
          for (Index c = 0; c < used; ++c) {
            const Index chart = placement.charts.row(frame)[c];
            const std::size_t slot =
                std::find(charts.begin(), charts.end(), chart) - charts.begin();
            if (slot == charts.size()) {
              charts.push_back(chart);
              mix.resize(mix.size() + mix_width);
            }
            for (Index a = 0; a < mix_width; ++a) {
              mix[slot * mix_width + a] +=
                  static_cast<T>(shares[frame - begin]) * own[c * mix_width + a];
            }
          }
        }
        kernels.blend(frames, charts.data(), static_cast<Index>(charts.size()), mix.data(),
                      points.row(now));
      }
    });
    return RealArray(std::move(points));
  });

  Array<Index> rows = model_->candidates().nearest(predicted, 1, "X_new").rows;
  rows.reshape(result_shape(X_new, {}));
  return {reshaped(std::move(predicted), result_shape(X_new, output_shape())), std::move(rows)};
}

}  // namespace viewfold
