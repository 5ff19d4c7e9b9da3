// Eq. 28 among the rows of Y that share the query's nearest chart. Distances within that chart's
// tangent space are lower bounds, so few of the rows need measuring.
#include <algorithm>
#include <cmath>

#include "maps/constrained/model.hpp"
#include "maps/principal_axes.hpp"

namespace viewfold {
namespace {

using namespace constrained;

ChartMembers list_members(const Model& model) {
  const Index dim = model.target.dim(), charts = model.target.charts();
  const Memberships memberships(model.y, charts);
  const Array<double> all = model.target.coordinates(model.candidates().samples(), model.y.charts);
  ChartMembers members{memberships.starts,
                       {},
                       Array<double>({dim, memberships.starts[charts]}),
                       scale_to_unit(all.matrix().cwiseAbs().maxCoeff())};
  for (Index i = 0; i < members.coordinates.cols(); ++i) {
    const Index place = memberships.places[i];
    members.rows.push_back(place / model.y.charts.cols());
    for (Index a = 0; a < dim; ++a)
      members.coordinates.row(a)[i] = members.scale * all[place * dim + a];
  }
  return members;
}

/// `along` holds the prediction's coordinates in the chart; `bounds` is scratch.
Index best_member(const ChartMembers& members, const ArrayView& candidates, Index chart,
                  const ArrayView& predicted, const double* along, Eigen::ArrayXd& bounds) {
  const Index first = members.starts[chart], count = members.starts[chart + 1] - first;
  bounds.setZero(count);
  for (Index a = 0; a < members.coordinates.rows(); ++a) {
    const Eigen::Map<const Eigen::ArrayXd> theirs(members.coordinates.row(a) + first, count);
    bounds += (theirs - members.scale * along[a]).square();
  }
  std::pair<double, Index> best{kNoPath, 0};
  double limit = 0;
  const auto measure = [&](Index i) {
    const Index row = members.rows[first + i];
    best = std::min(best, {row_distance(predicted, 0, candidates, row), row});
    const double reach = 1.001 * best.first * members.scale;  // with room for rounding
    limit = reach * reach;
  };
  const Index likeliest = std::min_element(bounds.data(), bounds.data() + count) - bounds.data();
  measure(likeliest);
  for (Index i = 0; i < count; ++i) {
    if (bounds[i] <= limit && i != likeliest) measure(i);
  }
  return best.second;
}

}  // namespace

Array<Index> ConstrainedMap::match_in_shared_chart(const ArrayView& X_new) const {
  const Placement placement = model_->carry_over(as_batch(X_new));
  const NeighbourIndex& candidates = model_->candidates();
  const ChartMembers& members = model_->lazy_members.get([&] { return list_members(*model_); });
  const Atlas& target = model_->target;
  Array<Index> rows(result_shape(X_new, {}));
  target.for_rows(placement.charts, [&](const Index* first, const Index* last) {
    target.visit([&](auto kernels, auto frames) {
      using T = ElementOf<decltype(frames.data)>;
      Array<T> mix({placement.charts.cols(), 1 + target.dim()}), point({1, target.features()});
      const ArrayView predicted = point;
      Eigen::ArrayXd bounds;
      for (; first != last; ++first) {
        const Index* charts = placement.charts.row(*first);
        const Index count = mix_of(placement, *first, target.dim(), mix.data());
        kernels.blend(frames, charts, count, mix.data(), point.data());
        double along[kMostDims];
        kernels.coordinates(point.data(), frames, charts, 1, along);
        // A chart is empty if too many earlier pairs have the same point of Y.
        rows[*first] =
            members.starts[*charts] == members.starts[*charts + 1]
                ? candidates.nearest(predicted, 1, "X_new").rows[0]
                : best_member(members, candidates.samples(), *charts, predicted, along, bounds);
      }
    });
  });
  return rows;
}

}  // namespace viewfold
