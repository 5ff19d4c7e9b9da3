#include "maps/search/block.hpp"

#include <algorithm>
#include <numeric>

#include "maps/neighbours.hpp"
#include "maps/samples.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold {
namespace {

/// The distance between two rows, with the precisions and the instruction set chosen just once.
auto distance_function(const ArrayView& a, const ArrayView& b) {
  using Function = double (*)(const ArrayView&, Index, const ArrayView&, Index);
  return with_isa([&](auto isa) {
    return a.visit([&](auto* left) {
      return b.visit([&](auto* right) -> Function {
        using A = ElementOf<decltype(left)>;
        using B = ElementOf<decltype(right)>;
        return [](const ArrayView& x, Index i, const ArrayView& y, Index j) {
          return kernels::Offset<decltype(isa)::value, A, B>::length(row_of<A>(x, i),
                                                                     row_of<B>(y, j), x.cols());
        };
      });
    });
  });
}

}  // namespace

double row_distance(const ArrayView& a, Index i, const ArrayView& b, Index j) {
  return distance_function(a, b)(a, i, b, j);
}

namespace search {

PlacedQueries::PlacedQueries(const References& references, const ArrayView& all, Index begin,
                             Index end, std::string_view name)
    : queries(all),
      first(begin),
      sketches(references.sketch(all.slice(begin, end))),
      homes(end - begin) {
  if (!sketches.norms.matrix().allFinite()) require_finite(all, name);
  parallel_chunks(end - begin, grain_for(200), [&](Index from, Index to) {
    for (Index i = from; i < to; ++i) homes[i] = references.tree.home_of(sketches.points.row(i));
  });
  order = grouped_by(homes, references.tree.leaves());
}

void Block::load(Index begin, Index end) {
  constexpr double kMostNorm = 1e30;
  const Index dims = references.tree.dims;
  measure_ = distance_function(placed_.queries, references.samples);
  count = static_cast<int>(end - begin);
  screenable = home_count_ = 0;
  std::fill_n(points_[0], dims * kBlockQueries, 0.0f);
  std::fill_n(tile.limits, kBlockQueries, kNoLimit);
  for (int q = 0; q < count; ++q) {
    const Index i = placed_.order[begin + q];
    rows[q] = placed_.first + i;
    if (!(placed_.sketches.norms[i] < kMostNorm && references.bound_error < 0.1)) continue;
    screenable |= Mask{1} << q;
    lengths_[q] = std::sqrt(placed_.sketches.norms[i]);
    for (Index k = 0; k < dims; ++k) points_[k][q] = placed_.sketches.points.row(i)[k];
    if (home_count_ == 0 || homes_[home_count_ - 1] != placed_.homes[i]) {
      homes_[home_count_] = placed_.homes[i];
      at_home_[home_count_++] = 0;
    }
    at_home_[home_count_ - 1] |= Mask{1} << q;
  }
}

void Block::use_sketches() {
  panels_ = &references.sketch_panels;
  for_each_bit(screenable, [&](int q) {
    const auto sketch = placed_.sketches.points.matrix().row(rows[q] - placed_.first);
    tile.rows[q] = sketch.data();
    tile.norms[q] = static_cast<float>((1 - references.bound_error) * sketch.squaredNorm());
  });
}

void Block::use_all_features(Mask active) {
  panels_ = &references.full_panels();
  const Index features = placed_.queries.cols();
  const bool is_sketched_whole = references.sketch_width == features;
  if (!is_sketched_whole && standard_.rows() < count) standard_ = Array<float>({count, features});
  for_each_bit(active, [&](int q) {
    const Index i = rows[q] - placed_.first;
    if (!is_sketched_whole) {
      references.standardise(placed_.queries, rows[q], references.centre, standard_.row(q));
    }
    tile.rows[q] = is_sketched_whole ? placed_.sketches.points.row(i) : standard_.row(q);
    tile.norms[q] = static_cast<float>((1 - references.bound_error) * placed_.sketches.norms[i]);
  });
}

void Block::use_all_features_around(int pivot, Mask active) {
  panels_ = nullptr;
  pivot_ = placed_.queries.slice(rows[pivot], rows[pivot] + 1);
  if (standard_.rows() < count) standard_ = Array<float>({count, pivot_.cols()});
  std::copy_n(tile.limits, kBlockQueries, box_limits_);
  for_each_bit(active, [&](int q) {
    const double norm = references.standardise(placed_.queries, rows[q], pivot_, standard_.row(q));
    tile.rows[q] = standard_.row(q);
    tile.norms[q] = static_cast<float>((1 - references.bound_error) * norm);
    lengths_[q] = std::sqrt(norm);
  });
}

Mask Block::queries_around(int pivot, Mask active, double distance) const {
  const ArrayView& queries = placed_.queries;
  if (queries.is_float() && !std::isnormal(static_cast<float>(references.scale))) return 0;
  Mask near = 0;
  for_each_bit(active, [&](int q) {
    near |= Mask{row_distance(queries, rows[q], queries, rows[pivot]) <= distance} << q;
  });
  return near;
}

float Block::sure_bound_for_distance(int q, double distance) const {
  const double standard = std::min(distance * references.scale, 1e18);
  const double least = std::max(2 * standard - widened(q, standard), 0.0);
  const double error = references.bound_error;
  return static_cast<float>(least * least * (1 - 8 * error) -
                            7 * error * lengths_[q] * lengths_[q] - kUnderflow);
}

Mask Block::bound(Index leaf, Mask active) {
  const auto places = static_cast<Index>(references.tree.rows.size());
  const Index width = std::min<Index>(kPanelWidth, places - leaf * kPanelWidth);
  const auto screen_with = [&](const Panels& panels, Index panel) {
    return with_isa([&](auto isa) {
      return kernels::Screen<isa>::bound(tile, active, panels.columns.row(panel),
                                         panels.norms.row(panel), panels.columns.shape(1), width);
    });
  };
  return panels_ ? screen_with(*panels_, leaf)
                 : screen_with(references.panel_around(pivot_, leaf), 0);
}

Mask Block::within_reach(Index node, Mask active) const {
  return with_isa([&](auto isa) {
    return kernels::Screen<isa>::reach(points_[0], panels_ ? tile.limits : box_limits_, active,
                                       references.tree.boxes.row(node), references.tree.dims);
  });
}

Mask Block::residents(Index leaf) const {
  const Index* found = std::lower_bound(homes_, homes_ + home_count_, leaf);
  return found != homes_ + home_count_ && *found == leaf ? at_home_[found - homes_] : 0;
}

}  // namespace search
}  // namespace viewfold
