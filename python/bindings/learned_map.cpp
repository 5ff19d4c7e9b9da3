#include "viewfold/learned_map.hpp"

#include "common.hpp"

namespace viewfold::bindings {

void bind_learned_map(py::module_& module) {
  py::class_<LearnedMap, Mapping> bound(module, "LearnedMap");
  bind_saving(bound);
  bound.def_property_readonly("target", [](const LearnedMap& map) { return name_of(map.target()); })
      .def_property_readonly("degrees", &LearnedMap::degrees)
      .def_property_readonly("dim", &LearnedMap::dim)
      .def_property_readonly("n_nodes", &LearnedMap::n_nodes)
      .def_property_readonly("loo_error", &LearnedMap::loo_error)
      .def_property_readonly("candidates", [](const LearnedMap& map) {
        py::list rows;
        for (const Candidate& c : map.candidates()) {
          rows.append(py::make_tuple(c.kind, c.dim, c.neighbours, c.power, c.shift, c.width,
                                     c.ridge, c.loo_error, c.share));
        }
        return rows;
      });

  module.def(
      "learn_map",
      [](const ArrayView& X, const ArrayView& Y, const Array<Index>& pairs,
         std::optional<Index> dim, std::string_view target, bool degrees, py::handle progress) {
        const Released released(progress);
        return learn_map(X, Y, pairs, {dim, target_named(target), degrees});
      },
      "X"_a, "Y"_a, "pairs"_a, "dim"_a, "target"_a, "degrees"_a, "progress"_a);
}

}  // namespace viewfold::bindings
