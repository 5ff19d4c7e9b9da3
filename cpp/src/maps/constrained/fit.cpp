#include <algorithm>
#include <cmath>

#include "maps/constrained/dimension.hpp"
#include "maps/constrained/model.hpp"
#include "maps/constrained/system.hpp"
#include "maps/constrained/tangents.hpp"
#include "support/checks.hpp"
#include "support/progress.hpp"

namespace viewfold {
namespace {

using namespace constrained;

void check_options(const ConstrainedMapOptions& options) {
  if (options.ridge && !(*options.ridge >= 0 && *options.ridge <= 1e6)) {
    reject("ridge must be 0 to 1e6; got ", *options.ridge);
  }
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    reject("tolerance must lie between 0 and 1; got ", options.tolerance);
  }
  if (options.max_iterations < 1) {
    reject("max_iterations must be at least 1; got ", options.max_iterations);
  }
  if (options.n_neighbours && options.distance != Distance::geodesic) {
    reject("n_neighbours applies only to distance='geodesic'");
  }
  if (options.n_neighbours.value_or(1) < 1) {
    reject("n_neighbours must be at least 1; got ", *options.n_neighbours);
  }
}

Index chosen_dim(const ArrayView& X, const ArrayView& Y, Index pair_count,
                 const ConstrainedMapOptions& options) {
  std::optional<Index> dim = options.dim;
  if (const auto& given = options.y_tangents) {
    const bool fits = given->ndim() >= 2 && given->rows() == pair_count && given->shape(1) > 0 &&
                      given->shape(1) == dim.value_or(given->shape(1)) &&
                      given->cols() == given->shape(1) * Y.cols();
    if (!fits) {
      reject("y_tangents must have the shape (pairs, dim, ...), here ", pair_count,
             " pairs with dim vectors of ", Y.cols(), " values each; got ", given->shape());
    }
    dim = given->shape(1);
  }
  const Index most = std::min(X.cols(), kMostDims);
  if (!dim) return std::min(estimate_dimension(X), most);
  if (*dim < 1 || *dim > most) {
    reject("dim must be 1 to ", most, most < kMostDims ? ", the number of features of X" : "",
           "; got ", *dim);
  }
  return *dim;
}

Index chosen_charts_per_sample(std::optional<Index> given, Index usual, Index charts) {
  if (given && (*given < 1 || *given > charts)) {
    reject("charts_per_sample must be 1 to ", charts,
           ", the number of distinct pairs or anchors; got ", *given);
  }
  return given.value_or(std::min(usual, charts));
}

}  // namespace

Distance distance_named(std::string_view name) {
  return static_cast<Distance>(choice_index(name, {"euclidean", "geodesic"}, "distance"));
}

ConstrainedMap constrained_map(const ArrayView& X, const ArrayView& Y, const Array<Index>& pairs,
                               const ConstrainedMapOptions& options) {
  Array<Index> kept = checked_pairs(X, Y, pairs);
  check_options(options);
  report_progress("dimension", 0);
  const Index dim = chosen_dim(X, Y, pairs.rows(), options), charts = kept.rows();
  const Index per_sample = chosen_charts_per_sample(options.charts_per_sample, dim + 1, charts);
  const Index n_neighbours =
      options.distance == Distance::geodesic ? options.n_neighbours.value_or(3 * dim + 1) : 0;

  report_progress("weights", 0.05);  // eq. 10
  const std::vector<Index> x_anchors = paired_rows(kept, 0), y_anchors = paired_rows(kept, 1);
  Neighbours x_nearest, y_nearest;
  AnchorSearch search =
      search_anchors(X, "X", x_anchors, per_sample, n_neighbours, Lifetime::result, x_nearest);
  search_anchors(Y, "Y", y_anchors, per_sample, n_neighbours, Lifetime::fit, y_nearest);
  WeightedSet x = weighted_set(X, "X", x_anchors, std::move(x_nearest));
  WeightedSet y = weighted_set(Y, "Y", y_anchors, std::move(y_nearest));

  report_progress("tangents", 0.25);  // eq. 11
  Atlas source(take_rows(X, x_anchors), fit_tangents(x, dim));
  report_progress("tangents", 0.5);
  Atlas target(take_rows(Y, y_anchors), options.y_tangents
                                            ? given_tangents(*options.y_tangents, pairs, kept)
                                        : Y.cols() <= dim ? identity_tangents(charts, Y.cols())
                                                          : fit_tangents(y, dim));

  report_progress("coordinates", 0.75);  // eqs. 1 and 2
  x.placement.coordinates = source.coordinates(X, x.placement.charts);
  y.placement.coordinates = target.coordinates(Y, y.placement.charts);

  report_progress("local maps", 0.85);  // eqs. 12 to 27
  SolverReport report;
  Array<double> local_maps = solve(assemble(x.placement, x.memberships, target), options, report);

  return ConstrainedMap(std::make_shared<Model>(Model{
      std::move(kept), options.distance, std::move(search), std::move(source), std::move(target),
      std::move(x.placement), std::move(y.placement), std::move(local_maps), report}));
}

Array<double> local_singular_values(const ArrayView& X, const Array<Index>& anchors,
                                    std::optional<Index> count,
                                    std::optional<Index> charts_per_sample) {
  check_samples(X, "X");
  if (anchors.ndim() != 1 || anchors.empty()) {
    reject("anchors must be a list of one or more rows of X; got the shape ", anchors.shape());
  }
  for (Index i = 0; i < anchors.size(); ++i) {
    if (anchors[i] < 0 || anchors[i] >= X.rows()) {
      reject("anchors[", i, "] is ", anchors[i], "; it must be a row of X, from 0 to ",
             X.rows() - 1);
    }
  }
  const Index kept = count.value_or(std::min<Index>(10, X.cols()));
  if (kept < 1 || kept > X.cols()) {
    reject("count must be 1 to ", X.cols(), ", the number of features of X; got ", kept);
  }
  const std::vector<Index> rows(anchors.begin(), anchors.end());
  Neighbours nearest;
  search_anchors(X, "X", rows, chosen_charts_per_sample(charts_per_sample, 3, anchors.size()), 0,
                 Lifetime::fit, nearest);
  const WeightedSet set = weighted_set(X, "X", rows, std::move(nearest));
  Array<double> values({anchors.size(), kept});
  parallel_for(anchors.size(), [&](Index chart) {
    std::copy_n(set.axes_at(chart, kept).singular_values.data(), kept, values.row(chart));
  });
  return values;
}

}  // namespace viewfold
