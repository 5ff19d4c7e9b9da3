#include "viewfold/sgpa.hpp"

#include "shapes/alignment/completion.hpp"
#include "shapes/shape_checks.hpp"
#include "shapes/shape_spectra.hpp"

namespace viewfold {

ShapeModel sgpa_pca(const ArrayView& shapes, const ModelOptions& options) {
  using namespace alignment;
  require_shapes(shapes, "shapes", 2, 3);
  const Method method{Fit::affine_data};
  const Specimens specimens(shapes, Weights::Ones(shapes.shape(1)));
  specimens.require_usable(method);
  if (!specimens.has_gaps()) return flat_shape_model(shapes, "shapes", options);
  return flat_shape_model(completed(specimens, method), "shapes", options);
}

}  // namespace viewfold
