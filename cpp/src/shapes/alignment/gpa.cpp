#include "viewfold/gpa.hpp"

#include <cmath>

#include "shapes/alignment/reference.hpp"
#include "shapes/alignment/state.hpp"
#include "shapes/shape_checks.hpp"
#include "support/checks.hpp"

namespace viewfold {

using namespace alignment;

namespace {

/// The dims-th root of each transform's determinant, with its sign.
Array<double> signed_scales(const AlignedShapes& shapes) {
  const Index dims = shapes.linear.shape().back(), size = dims * dims;
  Array<double> scales(shapes.sizes.shape());
  for (Index i = 0; i < scales.size(); ++i) {
    double unit[9];
    const Eigen::Map<const Eigen::VectorXd> linear(shapes.linear.data() + i * size, size);
    const double largest = linear.cwiseAbs().maxCoeff();
    Eigen::Map<Eigen::VectorXd>(unit, size) = linear / (largest > 0 ? largest : 1);
    const double volume = determinant(unit, dims);
    scales[i] = largest * (dims == 2 ? std::copysign(std::sqrt(std::abs(volume)), volume)
                                     : std::cbrt(volume));
  }
  return scales;
}

}  // namespace

Array<double> AlignedShapes::rotations() const {
  Array<double> nearest(linear.shape());
  nearest_rotations(linear.data(), sizes.size(), linear.shape().back(), true, nearest.data());
  return nearest;
}

Array<double> AlignedShapes::scales() const {
  Array<double> scales = signed_scales(*this);
  for (double& scale : scales) scale = std::abs(scale);
  return scales;
}

Array<Index> AlignedShapes::reflected() const {
  const Array<double> scales = signed_scales(*this);
  Array<Index> flags(scales.shape());
  for (Index i = 0; i < flags.size(); ++i) flags[i] = scales[i] < 0;
  return flags;
}

AlignedShapes Aligner::place(const Specimens& specimens) const {
  AlignedShapes placed = specimens.place(axes(), method());
  if (transform != Transform::affine) return placed;
  for (Index i = 0; i < specimens.count(); ++i) {
    if (!std::isnan(placed.distances[i])) continue;
    reject("shapes[", i, "] has no invertible affine fit: its visible landmarks lie ",
           specimens.dims() == 2 ? "on a line" : "in a plane",
           ", or fit the reference only if it does. Leave it out, or use a similarity");
  }
  if (reflection.value_or(true)) return placed;
  const Array<Index> flags = placed.reflected();
  if (const Index* found = std::find(flags.begin(), flags.end(), 1); found != flags.end()) {
    reject("the affine fit of shapes[", found - flags.begin(),
           "] mirrors it, which `reflection` forbids. Allow that, or use a similarity");
  }
  return placed;
}

Specimens Aligner::queries(const ArrayView& shapes) const {
  Specimens specimens(as_batch(shapes, "shapes", reference.rows(), reference.cols()), weight_row());
  specimens.require_usable(method());
  return specimens;
}

const Array<double>& Alignment::reference() const { return state_->aligner.reference; }
const AlignedShapes& Alignment::shapes() const { return state_->shapes; }
bool Alignment::converged() const { return state_->converged; }
Index Alignment::iterations() const { return state_->iterations; }
Transform Alignment::transform() const { return state_->aligner.transform; }
Space Alignment::space() const { return state_->aligner.space; }
const Array<double>& Alignment::weights() const { return state_->aligner.weights; }
const std::vector<std::string>& Alignment::names() const { return state_->aligner.names; }

AlignedShapes Alignment::project(const ArrayView& shapes) const {
  const Index dims = reference().cols();
  AlignedShapes placed = state_->aligner.place(state_->aligner.queries(shapes));
  if (shapes.ndim() == 3) return placed;
  placed.points = std::move(placed.points).visit([&](auto points) {
    points.reshape(shapes.shape());
    return RealArray(std::move(points));
  });
  placed.linear.reshape(per_shape(shapes, {dims, dims}));
  placed.translations.reshape(per_shape(shapes, {dims}));
  placed.sizes.reshape(per_shape(shapes, {}));
  placed.distances.reshape(per_shape(shapes, {}));
  return placed;
}

Alignment gpa(const ArrayView& shapes, const GpaOptions& options) {
  require_shapes(shapes, "shapes", kAnyDims, 2);
  Aligner aligner(options, shapes.shape(1), shapes.shape(2));

  const Specimens specimens(shapes, aligner.weight_row());
  const Solution solution = find_reference(specimens, aligner.method(), options);

  aligner.reference.matrix() = solution.reference.transpose();
  AlignedShapes placed = aligner.place(specimens);
  return Alignment(std::make_shared<Alignment::State>(
      Alignment::State{std::move(aligner), std::move(placed), specimens.has_gaps(),
                       solution.converged, solution.iterations}));
}

}  // namespace viewfold
