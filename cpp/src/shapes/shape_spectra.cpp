#include "shapes/shape_spectra.hpp"

#include "shapes/components.hpp"

namespace viewfold {

Eigenpairs landmark_eigenpairs(const ArrayView& shapes, std::string_view name, Index count) {
  const auto moment = cheapest_route(shapes, name, Cameras::identity(shapes.shape(2)), 0);
  return landmark_components(*moment, count);
}

PrincipalComponents principal_components(const ArrayView& shapes, std::string_view name,
                                         ComponentCount wanted) {
  const auto moment = cheapest_route(shapes, name, Cameras::identity(shapes.shape(2)),
                                     costed_count(wanted), RowLayout::whole_shapes);
  const Eigenpairs none{Array<double>({0}), Array<double>({0, shapes.shape(1)})};
  Components components = residual_components(*moment, none, true, wanted, 0);
  return {moment->mean(), std::move(components.pairs), components.total};
}

}  // namespace viewfold
