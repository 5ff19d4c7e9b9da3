// PPA, CPA, DSPA and CSPA are one algorithm: they differ only in the cameras' moments, and in
// whether a basis follows the reference.
#include "viewfold/subspace.hpp"

#include <cmath>

#include "shapes/components.hpp"
#include "shapes/model_state.hpp"
#include "shapes/shape_checks.hpp"
#include "shapes/shape_spectra.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

/// Components past those asked for sharpen the prior for missing landmarks. With many landmarks
/// they would slow the fit down, and the visible ones say enough.
Index spare_components(Index landmarks) { return landmarks <= 100 ? 16 : 0; }

void require_options(const ModelOptions& options, Index landmarks) {
  require_names(options.names, landmarks);
  require_components(options.n_components, 2 * landmarks - 6, "twice the landmarks, less 6");
}

std::unique_ptr<ProjectedMoment> moment_of(const ArrayView& shapes, std::string_view name,
                                           Cameras cameras, const ModelOptions& options) {
  require_shapes(shapes, name, cameras.dims, 3);
  require_options(options, shapes.shape(1));
  return cheapest_route(shapes, name, std::move(cameras), costed_count(options.n_components));
}

std::unique_ptr<ProjectedMoment> moment_of(const TrainingShapes& shapes, const Views& views,
                                           const ModelOptions& options) {
  if (const auto* array = std::get_if<ArrayView>(&shapes.source)) {
    return moment_of(*array, "shapes", Cameras::of(views), options);
  }
  const auto& moments = std::get<ShapeMoments>(shapes.source);
  require_options(options, moments.n_landmarks());
  return moment_route(moments.sums(), Cameras::of(views));
}

/// The ALS of eqs. 4-5 and the fixed point of eq. 9 both converge to the span of these.
Eigenpairs reference_span(ProjectedMoment& moment, std::string_view name) {
  Eigenpairs span = landmark_components(moment, 2);
  if (span.values.size() < 2) {
    reject(name, " have no 2-D reference: from every view, their landmarks ",
           span.values.empty() ? "coincide" : "lie on one line, in the same proportions");
  }
  return span;
}

/// Whether the mean shape clearly has its longer axis along x, as a fish or a wing has.
bool lies_along_x(const Eigenpairs& span, const Array<double>& mean) {
  const Eigen::Matrix2d agreement =
      span.vectors.matrix().lazyProduct(mean.matrix().leftCols(2)).cwiseAbs();
  const double lying = agreement.trace(), standing = agreement.sum() - lying;
  return lying > std::max(2 * standing, 0.5 * std::sqrt(span.values[0]));
}

/// The basis keeps the axes of the images, so the reference must lie as the shapes do. Its longer
/// axis is y unless theirs is x, and each axis points the way of the mean shape's.
Array<double> upright_reference(const Eigenpairs& span, const Array<double>& mean) {
  Array<double> reference({mean.rows(), 2});
  const Index longer = lies_along_x(span, mean) ? 0 : 1;
  for (Index axis = 0; axis < 2; ++axis) {
    const Index rank = axis == longer ? 0 : 1;
    const auto direction = span.vectors.matrix().row(rank).transpose();
    const double length = std::sqrt(span.values[rank]);
    const bool opposes = direction.dot(mean.matrix().col(axis)) < -1e-9 * length;
    reference.matrix().col(axis) = (opposes ? -length : length) * direction;
  }
  return reference;
}

ShapeModel assemble(ProjectedMoment& moment, const Eigenpairs& span, const Components& components,
                    const ModelOptions& options) {
  const Index kept = components.kept, found = components.pairs.values.size();
  const ArrayView values = components.pairs.values;
  const auto vectors = ArrayView(components.pairs.vectors).reshaped({found, moment.landmarks(), 2});
  auto state = std::make_shared<ShapeModel::State>();
  state->reference = upright_reference(span, moment.mean());
  state->basis = vectors.slice(0, kept).copy<double>();
  state->variances = values.slice(0, kept).copy<double>();
  state->spare_basis = vectors.slice(kept, found).copy<double>();
  state->spare_variances = values.slice(kept, found).copy<double>();
  state->total_variance = components.total;
  state->names = options.names;
  return ShapeModel(std::move(state));
}

/// The eigenvectors of eq. 25, which for discrete views are the singular vectors of eq. 13.
ShapeModel subspace_model(ProjectedMoment& moment, const Eigenpairs& span, bool about_mean,
                          const ModelOptions& options) {
  const Components components = residual_components(moment, span, about_mean, options.n_components,
                                                    spare_components(moment.landmarks()));
  return assemble(moment, span, components, options);
}

}  // namespace

ShapeModel cspa(const TrainingShapes& shapes, const Views& views, const ModelOptions& options) {
  const auto moment = moment_of(shapes, views, options);
  return subspace_model(*moment, reference_span(*moment, "shapes"), false, options);
}

ShapeModel dspa(const TrainingShapes& shapes, const ArrayView& rotations,
                const ModelOptions& options) {
  return cspa(shapes, Views::discrete(rotations), options);
}

ShapeModel cpa(const TrainingShapes& shapes, const Views& views,
               const std::vector<std::string>& names) {
  return cspa(shapes, views, {0, names});
}

ShapeModel ppa(const TrainingShapes& shapes, const ArrayView& rotations,
               const std::vector<std::string>& names) {
  return dspa(shapes, rotations, {0, names});
}

SeparateBases separate_bases(const TrainingShapes& shapes, const Views& views,
                             const ModelOptions& options) {
  const auto moment = moment_of(shapes, views, options);
  const Eigenpairs span = reference_span(*moment, "shapes");
  return {assemble(*moment, span, mean_components(*moment, span), options),
          subspace_model(*moment, span, true, options)};
}

ShapeModel flat_shape_model(const ArrayView& shapes, std::string_view name,
                            const ModelOptions& options) {
  const auto moment = moment_of(shapes, name, Cameras::identity(2), options);
  return subspace_model(*moment, reference_span(*moment, name), false, options);
}

}  // namespace viewfold
