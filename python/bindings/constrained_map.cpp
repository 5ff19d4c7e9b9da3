#include "viewfold/constrained_map.hpp"

#include "common.hpp"

namespace viewfold::bindings {
namespace {

ConstrainedMap fit(const ArrayView& X, const ArrayView& Y, const Array<Index>& pairs,
                   std::optional<Index> dim, std::optional<Index> charts_per_sample,
                   const std::string& distance, std::optional<Index> n_neighbours,
                   std::optional<ArrayView> y_tangents, std::optional<double> ridge,
                   std::optional<double> tolerance, std::optional<Index> max_iterations,
                   const py::object& progress) {
  ConstrainedMapOptions options{dim,          charts_per_sample, distance_named(distance),
                                n_neighbours, y_tangents,        ridge};
  options.tolerance = tolerance.value_or(options.tolerance);
  options.max_iterations = max_iterations.value_or(options.max_iterations);
  const Released released(progress);
  return constrained_map(X, Y, pairs, options);
}

}  // namespace

void bind_constrained_map(py::module_& module) {
  py::class_<SolverReport>(module, "SolverReport")
      .def_readonly("converged", &SolverReport::converged)
      .def_readonly("iterations", &SolverReport::iterations)
      .def_readonly("residual", &SolverReport::residual);
  py::class_<Placement>(module, "Placement")
      .def_readonly("charts", &Placement::charts)
      .def_readonly("weights", &Placement::weights)
      .def_readonly("coordinates", &Placement::coordinates);

  py::class_<ConstrainedMap, Mapping> bound(module, "ConstrainedMap");
  bind_saving(bound);
  bound.def("match_in_shared_charts", &ConstrainedMap::match_in_shared_charts, "X_new"_a, kReleased)
      .def(
          "smooth",
          [](const ConstrainedMap& mapping, const ArrayView& X_new, double width) {
            SmoothedSequence smoothed = mapping.smooth(X_new, width);
            return std::pair(std::move(smoothed.predicted), std::move(smoothed.rows));
          },
          "X_new"_a, "width"_a, kReleased)
      .def("chart_coordinates", &ConstrainedMap::chart_coordinates, "X_new"_a, "chart"_a, kReleased)
      .def("x_tangents", &ConstrainedMap::x_tangents)
      .def("y_tangents", &ConstrainedMap::y_tangents)
      .def_property_readonly(
          "is_geodesic",
          [](const ConstrainedMap& mapping) { return mapping.distance() == Distance::geodesic; })
      .def_property_readonly("dim", &ConstrainedMap::dim)
      .def_property_readonly("pairs", &ConstrainedMap::pairs)
      .def_property_readonly("x_placement", &ConstrainedMap::x_placement)
      .def_property_readonly("y_placement", &ConstrainedMap::y_placement)
      .def_property_readonly("local_maps", &ConstrainedMap::local_maps)
      .def_property_readonly("solver", &ConstrainedMap::solver);

  module.def("constrained_map", &fit, "X"_a, "Y"_a, "pairs"_a, "dim"_a, "charts_per_sample"_a,
             "distance"_a, "n_neighbours"_a, "y_tangents"_a, "ridge"_a, "tolerance"_a,
             "max_iterations"_a, "progress"_a);
  module.def("local_singular_values", &local_singular_values, "X"_a, "anchors"_a, "count"_a,
             "charts_per_sample"_a, kReleased);
}

}  // namespace viewfold::bindings
