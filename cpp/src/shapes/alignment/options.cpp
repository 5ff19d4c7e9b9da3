// The options of an alignment: their names and their checks.
#include "shapes/alignment/state.hpp"
#include "shapes/shape_checks.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

const std::initializer_list<std::string_view> kTransforms = {"similarity", "rigid", "affine"};
const std::initializer_list<std::string_view> kSpaces = {"data", "reference"};

Array<double> checked_weights(const ArrayView& given, Index landmarks, Index least) {
  constexpr double kMostWeight = 1e30;
  if (given.shape() != Extents{landmarks}) {
    reject("weights must have the shape (", landmarks, ",), one for each landmark; got ",
           given.shape());
  }
  Array<double> weights = given.copy<double>();
  Index positive = 0;
  for (Index j = 0; j < landmarks; ++j) {
    if (!(weights[j] >= 0 && weights[j] <= kMostWeight)) {
      reject("weights[", j, "] is ", weights[j], "; it must be from 0 to ", kMostWeight);
    }
    positive += weights[j] > 0;
  }
  if (positive < least) reject("at least ", least, " weights must be positive; got ", positive);
  return weights;
}

}  // namespace

Transform transform_named(std::string_view name) {
  return static_cast<Transform>(choice_index(name, kTransforms, "transform"));
}

Space space_named(std::string_view name) {
  return static_cast<Space>(choice_index(name, kSpaces, "space"));
}

std::string_view name_of(Transform transform) {
  return kTransforms.begin()[static_cast<int>(transform)];
}

std::string_view name_of(Space space) { return kSpaces.begin()[static_cast<int>(space)]; }

alignment::Aligner::Aligner(const GpaOptions& options, Index landmarks, Index dims)
    : transform(options.transform),
      space(options.space),
      reflection(options.reflection),
      names(options.names),
      reference({landmarks, dims}) {
  const Index least = options.transform == Transform::affine ? dims + 1 : 2;
  if (landmarks < least) {
    reject("shapes must have at least ", least, " landmarks for this fit; got ", landmarks);
  }
  weights = options.weights ? checked_weights(*options.weights, landmarks, least)
                            : Array<double>({landmarks}, 1.0);
  require_names(options.names, landmarks);
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    reject("tolerance must lie between 0 and 1; got ", options.tolerance);
  }
  if (options.max_iterations < 1) {
    reject("max_iterations must be at least 1; got ", options.max_iterations);
  }
}

alignment::Method alignment::Aligner::method() const {
  const Fit affine = space == Space::data ? Fit::affine_data : Fit::affine_reference;
  const Fit euclidean = transform == Transform::rigid ? Fit::rigid : Fit::similarity;
  return {transform == Transform::affine ? affine : euclidean, reflection.value_or(false)};
}

}  // namespace viewfold
