// Generalised Procrustes analysis: one reference shape M, and a transform T of each shape D that
// brings it onto M. Shapes are (n, landmarks, 2 or 3), and NaN marks a missing landmark.
//
//   rigid, similarity, affine in reference space:  minimise sum |T D - M|^2   (eq. 1)
//   affine in data space:                          minimise sum |D - A M|^2   (eq. 2), T = A^-1
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viewfold/array.hpp"
#include "viewfold/component_count.hpp"
#include "viewfold/model_file.hpp"
#include "viewfold/shape_pca.hpp"

namespace viewfold {

enum class Transform { similarity, rigid, affine };
enum class Space { data, reference };

/// Between the enumerators and their names. A wrong name throws std::invalid_argument.
Transform transform_named(std::string_view name);
Space space_named(std::string_view name);
std::string_view name_of(Transform transform);
std::string_view name_of(Space space);

struct GpaOptions {
  Transform transform = Transform::similarity;
  /// Where an affine fit measures its residuals. The other transforms do not depend on it.
  Space space = Space::data;
  /// Whether a shape may be mirrored. Unset, only affine fits mirror, since they cannot be kept
  /// from it; with false, an affine fit that would mirror a shape is an error.
  std::optional<bool> reflection;
  /// (landmarks). A weight of 2 counts a landmark twice; with 0 it is only carried along.
  std::optional<ArrayView> weights;
  /// None, or one for each landmark.
  std::vector<std::string> names;
  /// The iteration ends when the estimated error of the reference is below this share of its size.
  double tolerance = 1e-10;
  Index max_iterations = 2000;
};

/// Shapes fitted onto a reference: points = shape * linear^T + translation. Each array has the
/// leading axes of the shapes.
struct AlignedShapes {
  RealArray points;            // (..., landmarks, dims), in the precision of the shapes
  Array<double> linear;        // (..., dims, dims)
  Array<double> translations;  // (..., dims)
  Array<double> sizes;         // (...): centroid sizes before the fit, over the visible landmarks
  /// (...): the Riemannian shape distance for a similarity, and otherwise the norm of the residual.
  Array<double> distances;

  /// (..., dims, dims): the orthogonal matrix nearest to each of `linear`.
  Array<double> rotations() const;
  /// (...): the factor by which each transform changes lengths, |det|^(1 / dims).
  Array<double> scales() const;
  /// (...): 1 where a transform mirrors its shape, else 0.
  Array<Index> reflected() const;
};

/// Immutable, cheap to copy, and safe to share between threads.
class Alignment : public Saveable<Alignment> {
 public:
  struct State;
  explicit Alignment(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  /// (landmarks, dims), centred, and turned as the shapes are on average. It has unit size for a
  /// similarity, orthonormal columns in reference space, and otherwise the size of the shapes.
  const Array<double>& reference() const;
  /// The shapes of the fit, exactly as `project` would return them.
  const AlignedShapes& shapes() const;
  const RealArray& aligned() const { return shapes().points; }
  const Array<double>& distances() const { return shapes().distances; }
  /// False if max_iterations ran out first.
  bool converged() const;
  /// Passes over the shapes that the iteration took; none for a closed form.
  Index iterations() const;
  Transform transform() const;
  Space space() const;
  /// (landmarks): ones if none were given.
  const Array<double>& weights() const;
  const std::vector<std::string>& names() const;

  /// Fits shapes (..., landmarks, dims) onto the reference, which does not move.
  AlignedShapes project(const ArrayView& shapes) const;
  RealArray align(const ArrayView& shapes) const { return project(shapes).points; }
  /// Missing landmarks are first estimated, as by `complete`.
  ShapePCA pca(ComponentCount n_components = {}) const;

  ModelFile to_file() const;
  static Alignment from_file(const ModelFile& file);

 private:
  std::shared_ptr<const State> state_;
};

/// Throws std::invalid_argument, with the shape's index, if one is collapsed, shows too few
/// landmarks, or is flat in an affine fit. Check `converged()` on the result.
Alignment gpa(const ArrayView& shapes, const GpaOptions& options = {});

}  // namespace viewfold
