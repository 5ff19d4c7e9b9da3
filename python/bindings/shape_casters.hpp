// Arguments that the bindings of shape models and of alignment share.
#pragma once

#include <optional>
#include <variant>

#include "common.hpp"
#include "viewfold/component_count.hpp"

namespace pybind11::detail {

/// An int, a float, or None for the default, as viewfold._shape_arguments.as_component_count gives.
template <>
struct type_caster<viewfold::ComponentCount> {
  PYBIND11_TYPE_CASTER(viewfold::ComponentCount, const_name("int | float | None"));

  bool load(handle source, bool) {
    if (PyFloat_Check(source.ptr())) {
      value = source.cast<double>();
    } else if (!source.is_none()) {
      make_caster<viewfold::Index> count;
      if (!count.load(source, false)) return false;
      value = static_cast<viewfold::Index>(count);
    }
    return true;
  }
};

}  // namespace pybind11::detail
