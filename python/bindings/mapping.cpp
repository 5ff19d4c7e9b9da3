#include "viewfold/mapping.hpp"

#include "common.hpp"
#include "viewfold/metrics.hpp"

namespace viewfold::bindings {

void bind_mapping(py::module_& module) {
  py::class_<Mapping>(module, "Mapping")
      .def("predict", &Mapping::predict, "X_new"_a, kReleased)
      .def("match", &Mapping::match, "X_new"_a, kReleased)
      .def(
          "nearest",
          [](const Mapping& mapping, const ArrayView& X_new, Index k) {
            Neighbours found = mapping.nearest(X_new, k);
            return std::pair(std::move(found.rows), std::move(found.distances));
          },
          "X_new"_a, "k"_a, kReleased)
      .def("novelty", &Mapping::novelty, "X_new"_a, kReleased)
      .def("to_file", &Mapping::to_file, kReleased)
      .def_property_readonly("input_shape", &Mapping::input_shape)
      .def_property_readonly("output_shape", &Mapping::output_shape)
      .def_property_readonly("n_targets", &Mapping::n_targets);

  module.def("foscttm", &foscttm, "predicted"_a, "truth"_a, kReleased);
  module.def(
      "angular_error",
      [](const ArrayView& predicted, const ArrayView& truth, std::optional<std::string_view> target,
         bool degrees) {
        return angular_error(predicted, truth,
                             target ? std::optional(target_named(*target)) : std::nullopt, degrees);
      },
      "predicted"_a, "truth"_a, "target"_a, "degrees"_a, kReleased);
  module.def("label_transfer_accuracy", &label_transfer_accuracy, "predicted"_a, "labels"_a, "Y"_a,
             "y_labels"_a, "k"_a, kReleased);
}

}  // namespace viewfold::bindings
