#include "shape_casters.hpp"
#include "viewfold/completion.hpp"
#include "viewfold/gpa.hpp"
#include "viewfold/sgpa.hpp"

namespace viewfold::bindings {
namespace {

Alignment run_gpa(const ArrayView& shapes, const std::string& transform, const std::string& space,
                  std::optional<bool> reflection, const std::optional<ArrayView>& weights,
                  std::vector<std::string> names, std::optional<double> tolerance,
                  std::optional<Index> max_iterations) {
  GpaOptions options;
  options.transform = transform_named(transform);
  options.space = space_named(space);
  options.reflection = reflection;
  options.weights = weights;
  options.names = std::move(names);
  options.tolerance = tolerance.value_or(options.tolerance);
  options.max_iterations = max_iterations.value_or(options.max_iterations);
  return gpa(shapes, options);
}

py::tuple state_of(const AlignedShapes& shapes) {
  return py::make_tuple(shapes.points, shapes.linear, shapes.translations, shapes.sizes,
                        shapes.distances);
}

AlignedShapes from_state(const py::tuple& state) {
  const auto doubles = [&](int field) { return state[field].cast<Array<double>>(); };
  const auto points = state[0].cast<ArrayView>();
  return {points.is_float() ? RealArray(points.copy<float>()) : RealArray(points.copy<double>()),
          doubles(1), doubles(2), doubles(3), doubles(4)};
}

}  // namespace

void bind_alignment(py::module_& module) {
  py::class_<AlignedShapes>(module, "AlignedShapes")
      .def_readonly("points", &AlignedShapes::points)
      .def_readonly("linear", &AlignedShapes::linear)
      .def_readonly("translations", &AlignedShapes::translations)
      .def_readonly("sizes", &AlignedShapes::sizes)
      .def_readonly("distances", &AlignedShapes::distances)
      .def("rotations", &AlignedShapes::rotations, kReleased)
      .def("scales", &AlignedShapes::scales, kReleased)
      .def("reflected", &AlignedShapes::reflected, kReleased)
      .def(py::pickle(&state_of, &from_state));

  py::class_<ShapePCA> pca(module, "ShapePCA");
  pca.def("mean", &ShapePCA::mean)
      .def_property_readonly("components", &ShapePCA::components)
      .def_property_readonly("variances", &ShapePCA::variances)
      .def_property_readonly("total_variance", &ShapePCA::total_variance)
      .def_property_readonly("scores", &ShapePCA::scores)
      .def_property_readonly("names", &ShapePCA::names)
      .def("project", &ShapePCA::project, "shapes"_a, kReleased)
      .def("synthesize", &ShapePCA::synthesize, "scores"_a, kReleased);
  bind_saving(pca);

  py::class_<Alignment> alignment(module, "Alignment");
  alignment.def_property_readonly("reference", &Alignment::reference)
      .def_property_readonly("shapes", &Alignment::shapes)
      .def_property_readonly("converged", &Alignment::converged)
      .def_property_readonly("iterations", &Alignment::iterations)
      .def_property_readonly("transform",
                             [](const Alignment& fit) { return name_of(fit.transform()); })
      .def_property_readonly("space", [](const Alignment& fit) { return name_of(fit.space()); })
      .def_property_readonly("weights", &Alignment::weights)
      .def_property_readonly("names", &Alignment::names)
      .def("project", &Alignment::project, "shapes"_a, kReleased)
      .def("align", &Alignment::align, "shapes"_a, kReleased)
      .def("pca", &Alignment::pca, "n_components"_a, kReleased);
  bind_saving(alignment);

  module.def("gpa", &run_gpa, "shapes"_a, "transform"_a, "space"_a, "reflection"_a, "weights"_a,
             "names"_a, "tolerance"_a, "max_iterations"_a, kReleased);
  module.def(
      "sgpa_pca",
      [](const ArrayView& shapes, ComponentCount n_components, std::vector<std::string> names) {
        return sgpa_pca(shapes, {n_components, std::move(names)});
      },
      "shapes"_a, "n_components"_a, "names"_a, kReleased);
  module.def(
      "complete",
      [](const ArrayView& shapes, const std::string& transform) {
        return complete(shapes, transform_named(transform));
      },
      "shapes"_a, "transform"_a, kReleased);
}

}  // namespace viewfold::bindings
