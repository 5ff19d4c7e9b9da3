#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "maps/neighbours.hpp"
#include "viewfold/constrained_map.hpp"
#include "viewfold/metrics.hpp"

namespace viewfold::tests {
namespace {

Array<Index> every_tenth_row(Index count) {
  Array<Index> pairs({count / 10, 2});
  for (Index i = 0; i < pairs.size(); ++i) pairs[i] = i / 2 * 10;
  return pairs;
}

/// Two planes, and so a map that flat charts capture exactly.
struct Planes {
  Array<double> latent = random_array({200, 2});
  RowMatrix<double> X = latent.matrix().lazyProduct(random_array({2, 9}, 1).matrix());
  RowMatrix<double> Y = latent.matrix().lazyProduct(random_array({2, 4}, 2).matrix());
  Array<Index> pairs = every_tenth_row(200);
};

TEST(constrained_map_recovers_a_linear_map_from_eigen_matrices) {
  const Planes planes;
  const ConstrainedMap map = constrained_map(planes.X, planes.Y, planes.pairs);
  CHECK(map.dim() == 2 && map.solver().converged);
  const RealArray predicted = map.predict(planes.X);
  CHECK(predicted.as<double>().matrix().isApprox(planes.Y, 1e-5));
  CHECK(foscttm(predicted, planes.Y).matrix().isZero());
  const Array<Index> row = map.match(planes.X.row(37));
  CHECK(row.ndim() == 0 && row[0] == 37);
  CHECK(throws<std::invalid_argument>([&] { map.predict(planes.Y); }, "shape (9,)"));
}

TEST(constrained_map_refuses_fields_that_contradict_each_other) {
  const Planes planes;
  ConstrainedMapOptions options;
  options.distance = Distance::geodesic;
  const ConstrainedMap map = constrained_map(planes.X, planes.Y, planes.pairs, options);
  const ModelFile file = ModelFile::from_bytes(map.to_file().to_bytes());
  const RealArray before = map.predict(planes.X);
  CHECK(ConstrainedMap::from_file(file).predict(planes.X).as<double>().matrix() ==
        before.as<double>().matrix());

  const auto is_refused = [&](const std::string& name, auto values) {
    ModelFile changed = file;
    changed.put(name, std::move(values));
    return throws<std::invalid_argument>([&] { ConstrainedMap::from_file(changed); }, name);
  };
  CHECK(is_refused("pairs", Array<Index>({20, 2}, 200)));
  CHECK(is_refused("x_shape", Array<Index>({2}, 4)));
  CHECK(is_refused("x_charts", Array<Index>({200, 3}, 20)));
  CHECK(is_refused("y_weights", Array<double>({200, 3}, 0.5)));
  CHECK(is_refused("y_tangents", Array<double>({20, 5, 4}, 0.0)));
  CHECK(is_refused("y_coordinates", Array<double>({200, 3, 1}, 0.0)));
  CHECK(is_refused("local_maps", Array<double>({20, 2, 3}, 0.0)));
  CHECK(is_refused("n_neighbours", Array<Index>({}, 200)));
  CHECK(is_refused("x_path_lengths", Array<double>({200, 3}, -1.0)));
}

TEST(the_neighbour_graph_leaves_out_each_sample_but_not_its_copies) {
  for (const Index features : {2, 40, 200}) {
    Array<float> samples = random_array<float>({300, features});
    for (Index i = 290; i < 300; ++i) samples.matrix().row(i) = samples.matrix().row(5);
    const Neighbours graph = NeighbourIndex::borrowing(samples, "samples").nearest_others(6);
    for (Index i = 0; i < samples.rows(); ++i) {
      std::vector<std::pair<double, Index>> others;
      for (Index j = 0; j < samples.rows(); ++j) {
        const auto offset =
            samples.matrix().row(i).cast<double>() - samples.matrix().row(j).cast<double>();
        if (j != i) others.emplace_back(offset.norm(), j);
      }
      std::sort(others.begin(), others.end());
      for (Index j = 0; j < 6; ++j) {
        CHECK(graph.rows.row(i)[j] == others[j].second);
        CHECK(std::abs(graph.distances.row(i)[j] - others[j].first) < 1e-13);
      }
    }
  }
}

}  // namespace
}  // namespace viewfold::tests
