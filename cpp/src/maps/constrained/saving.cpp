#include <algorithm>

#include "maps/constrained/model.hpp"
#include "support/copy.hpp"

namespace viewfold {
namespace {

using namespace constrained;

constexpr Index kAny = ModelFile::kAny, kMost = std::numeric_limits<Index>::max();

void put_side(ModelFile& file, const std::string& side, const Atlas& atlas,
              const Placement& placement) {
  put_shape(file, side + "_shape", atlas.sample_shape());
  file.put(side + "_anchors", reshaped(atlas.anchors(), {atlas.charts(), atlas.features()}));
  file.put(side + "_tangents",
           reshaped(atlas.tangents(), {atlas.charts(), atlas.dim(), atlas.features()}));
  file.put(side + "_charts", placement.charts);
  file.put(side + "_weights", placement.weights);
  file.put(side + "_coordinates", placement.coordinates);
}

Atlas saved_atlas(const ModelFile& file, const std::string& side, Index charts) {
  const RealArray anchors = file.real_array(side + "_anchors", {charts, kAny});
  const Index features = anchors.view().cols();
  const RealArray tangents = file.real_array(side + "_tangents", {charts, kAny, features});
  const Index dim = tangents.view().shape(1);
  const auto is_unit_sized = [](const auto& axes) {
    return axes.matrix().cwiseAbs().maxCoeff() < 1.001;
  };
  if (dim < 1 || dim > std::min(features, kMostDims) || !tangents.visit(is_unit_sized)) {
    file.corrupt("'" + side + "_tangents' cannot be orthonormal bases");
  }
  const Extents shape = batch_shape(charts, saved_shape(file, side + "_shape", features));
  return {anchors.view().reshaped(shape), tangents};
}

Placement saved_placement(const ModelFile& file, const std::string& side, const Atlas& atlas) {
  const Array<Index>& charts = file.integers(side + "_charts", {kAny, kAny}, 0, atlas.charts() - 1);
  const Array<double>& weights = file.array<double>(side + "_weights", charts.shape());
  if (charts.empty() || charts.cols() > atlas.charts() || weights.matrix().minCoeff() < 0 ||
      !weights.matrix().rowwise().sum().isOnes(1e-9)) {
    file.corrupt("'" + side + "_weights' are no partition of unity");
  }
  return {charts, weights,
          file.array<double>(side + "_coordinates", {charts.rows(), charts.cols(), atlas.dim()})};
}

AnchorSearch saved_search(const ModelFile& file, const Atlas& source, const Placement& x) {
  const Index n_neighbours = file.integer("n_neighbours", 0, x.charts.rows() - 1);
  const double typical = file.number("typical_distance");
  if (typical < 0) file.corrupt("'typical_distance' is negative");
  if (n_neighbours == 0) {
    return {NeighbourIndex::owning(source.anchors(), "x_anchors"), x.charts.cols(), 0, {}, typical};
  }
  const auto index = NeighbourIndex::owning(
      file.real_array("x_samples", {x.charts.rows(), source.features()}), "x_samples");
  if (n_neighbours >= index.distinct_count()) file.corrupt("'n_neighbours' exceeds the samples");
  const Array<double>& lengths = file.array<double>("x_path_lengths", x.charts.shape());
  for (Index i = 0; i < lengths.rows(); ++i) {
    const double* row = lengths.row(i);
    if (row[0] < 0 || row[0] == kNoPath || !std::is_sorted(row, row + lengths.cols())) {
      file.corrupt("'x_path_lengths' are not rising distances");
    }
  }
  return {index, x.charts.cols(), n_neighbours, {x.charts, lengths}, typical};
}

}  // namespace

ModelFile ConstrainedMap::to_file() const {
  const Model& model = *model_;
  const AnchorSearch& search = model.anchor_search;
  ModelFile file("ConstrainedMap");
  file.put("pairs", model.pairs);
  put_side(file, "x", model.source, model.x);
  put_side(file, "y", model.target, model.y);
  file.put("local_maps", model.local_maps);
  file.put_integer("is_geodesic", model.distance == Distance::geodesic);
  file.put_integer("n_neighbours", search.n_neighbours);
  file.put_number("typical_distance", search.typical_distance);
  if (search.n_neighbours > 0) {
    const ArrayView& samples = search.index.samples();
    file.put("x_samples", copy_of(samples.reshaped({samples.rows(), samples.cols()})));
    file.put("x_path_lengths", search.paths.distances);
  }
  file.put_integer("converged", model.solver.converged);
  file.put_integer("iterations", model.solver.iterations);
  file.put_number("residual", model.solver.residual);
  return file;
}

ConstrainedMap ConstrainedMap::from_file(const ModelFile& file) {
  file.require_kind("ConstrainedMap");
  const Array<Index>& pairs = file.integers("pairs", {kAny, 2}, 0, kMost);
  if (pairs.empty()) file.corrupt("it has no pairs");
  Atlas source = saved_atlas(file, "x", pairs.rows()),
        target = saved_atlas(file, "y", pairs.rows());
  Placement x = saved_placement(file, "x", source), y = saved_placement(file, "y", target);
  if (pairs.matrix().col(0).maxCoeff() >= x.charts.rows() ||
      pairs.matrix().col(1).maxCoeff() >= y.charts.rows()) {
    file.corrupt("'pairs' names a sample that it lacks");
  }
  AnchorSearch search = saved_search(file, source, x);
  const auto distance =
      static_cast<Distance>(file.integer("is_geodesic", search.n_neighbours > 0, 1));
  const auto& maps = file.array<double>("local_maps", {pairs.rows(), target.dim(), source.dim()});
  const SolverReport report{file.integer("converged", 0, 1) == 1,
                            file.integer("iterations", 0, kMost), file.number("residual")};
  return ConstrainedMap(
      std::make_shared<Model>(Model{pairs, distance, std::move(search), std::move(source),
                                    std::move(target), std::move(x), std::move(y), maps, report}));
}

}  // namespace viewfold
