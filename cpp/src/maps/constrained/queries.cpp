// What a fitted map answers.
#include "maps/constrained/model.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace constrained {

Placement Model::carry_over(const ArrayView& queries) const {
  Placement placement = weigh(anchor_search.nearest(queries, "X_new"));
  const Array<double> local = source.coordinates(queries, placement.charts);
  const Index dim = source.dim(), y_dim = target.dim();
  placement.coordinates = Array<double>({queries.rows(), placement.charts.cols(), y_dim});
  parallel_chunks(placement.charts.size(), grain_for(8 * dim * y_dim), [&](Index begin, Index end) {
    for (Index place = begin; place < end; ++place) {
      const double *map = local_maps.row(placement.charts[place]),
                   *from = local.data() + place * dim;
      for (Index a = 0; a < y_dim; ++a) {
        double sum = 0;
        for (Index b = 0; b < dim; ++b) sum += *map++ * from[b];
        placement.coordinates[place * y_dim + a] = sum;
      }
    }
  });
  return placement;
}

const NeighbourIndex& Model::candidates() const {
  return lazy_candidates.get([&] { return NeighbourIndex::owning(target.blend(y), "Y"); });
}

}  // namespace constrained

ConstrainedMap::ConstrainedMap(std::shared_ptr<const constrained::Model> model)
    : Mapping(model->source.sample_shape(), model->target.sample_shape()),
      model_(std::move(model)) {}

RealArray ConstrainedMap::predict_batch(const ArrayView& queries) const {
  return model_->target.blend(model_->carry_over(queries));
}

Neighbours ConstrainedMap::nearest_batch(const ArrayView& queries, Index k) const {
  const RealArray predicted = predict_batch(queries);
  return model_->candidates().nearest(predicted, k, "X_new");
}

Array<double> ConstrainedMap::novelty_batch(const ArrayView& queries) const {
  const auto& search = model_->anchor_search;
  return novelty_scores(search.index.nearest(queries, 1, "X_new").distances,
                        search.typical_distance);
}

Array<double> ConstrainedMap::chart_coordinates(const ArrayView& X_new, Index chart) const {
  const ArrayView queries = as_batch(X_new);
  if (chart < 0 || chart >= pairs().rows()) {
    reject("chart must be a row of the map's pairs, from 0 to ", pairs().rows() - 1, "; got ",
           chart);
  }
  Array<double> coordinates =
      model_->source.coordinates(queries, Array<Index>({queries.rows(), 1}, chart));
  for (Index i = 0; i < coordinates.size(); ++i) {
    if (std::isfinite(coordinates[i])) continue;
    require_finite(queries, "X_new");
    constrained::reject_distant(i / dim());
  }
  coordinates.reshape(result_shape(X_new, {dim()}));
  return coordinates;
}

Index ConstrainedMap::n_targets() const { return model_->y.charts.rows(); }
Index ConstrainedMap::dim() const { return model_->source.dim(); }
Distance ConstrainedMap::distance() const { return model_->distance; }
const Array<Index>& ConstrainedMap::pairs() const { return model_->pairs; }
const Placement& ConstrainedMap::x_placement() const { return model_->x; }
const Placement& ConstrainedMap::y_placement() const { return model_->y; }
RealArray ConstrainedMap::x_tangents() const { return model_->source.tangents(); }
RealArray ConstrainedMap::y_tangents() const { return model_->target.tangents(); }
const Array<double>& ConstrainedMap::local_maps() const { return model_->local_maps; }
const SolverReport& ConstrainedMap::solver() const { return model_->solver; }

}  // namespace viewfold
