#include "maps/constrained/atlas.hpp"

#include <algorithm>
#include <numeric>

#include "support/checks.hpp"

namespace viewfold::constrained {

Atlas::Atlas(const ArrayView& anchors, const ArrayView& tangents)
    : charts_(anchors.rows()),
      dim_(tangents.shape(1)),
      features_(anchors.cols()),
      sample_shape_(viewfold::sample_shape(anchors)) {
  anchors.visit([&](auto* origins) {
    using T = ElementOf<decltype(origins)>;
    Array<T> frames({charts_, 1 + dim_, round_up(features_, kernels::kMostLanes<T>)});
    const auto fill = [&](auto* from, Index chart, Index row) {
      T* to = frames.row(chart) + row * frames.shape(2);
      std::fill(std::copy_n(from, features_, to), to + frames.shape(2), T{0});
    };
    parallel_chunks(charts_, grain_for(4 * frames.cols()), [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k) {
        fill(origins + k * features_, k, 0);
        tangents.visit([&](auto* axes) {
          for (Index a = 0; a < dim_; ++a) fill(axes + (k * dim_ + a) * features_, k, 1 + a);
        });
      }
    });
    frames_ = std::move(frames);
  });
}

RealArray Atlas::rows_of_frames(Index first, Index count, const Extents& shape) const {
  return frames_.visit([&](const auto& frames) {
    std::decay_t<decltype(frames)> rows({charts_, count, features_});
    for (Index k = 0; k < charts_; ++k)
      rows.item(k) = frames.item(k).block(first, 0, count, features_);
    rows.reshape(shape);
    return RealArray(std::move(rows));
  });
}

std::vector<Index> Atlas::visiting_order(const Array<Index>& charts) const {
  std::vector<Index> rows(charts.rows());
  if (features_ < 64) {
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }
  for (Index i = 0; i < charts.rows(); ++i) rows[i] = charts.row(i)[0];
  return grouped_by(rows, charts_);
}

Array<double> Atlas::coordinates(const ArrayView& points, const Array<Index>& charts) const {
  Array<double> coordinates({charts.rows(), charts.cols(), dim_});
  for_rows(charts, [&](const Index* first, const Index* last) {
    visit([&](auto kernels, auto frames) {
      using T = ElementOf<decltype(frames.data)>;
      const bool is_converted = points.is_float() != std::is_same_v<T, float>;
      std::vector<T> converted(is_converted ? features_ : 0);
      for (; first != last; ++first) {
        if (is_converted) {
          points.visit([&](auto* all) {
            std::copy_n(all + *first * features_, features_, converted.data());
          });
        }
        kernels.coordinates(is_converted ? converted.data() : row_of<T>(points, *first), frames,
                            charts.row(*first), charts.cols(), coordinates.row(*first));
      }
    });
  });
  return coordinates;
}

RealArray Atlas::blend(const Placement& placement) const {
  return visit([&](auto kernels, auto frames) {
    using T = ElementOf<decltype(frames.data)>;
    Array<T> points({placement.charts.rows(), features_});
    for_rows(placement.charts, [&](const Index* first, const Index* last) {
      std::vector<T> mix(placement.charts.cols() * (1 + dim_));
      for (; first != last; ++first) {
        const Index count = mix_of(placement, *first, dim_, mix.data());
        kernels.blend(frames, placement.charts.row(*first), count, mix.data(), points.row(*first));
      }
    });
    return RealArray(std::move(points));
  });
}

void reject_distant(Index query) {
  reject("X_new[", query, "] lies so far from the training data that its prediction overflows");
}

}  // namespace viewfold::constrained
