#include "shapes/alignment/tangent_space.hpp"

#include <cmath>

#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold::alignment {

Index TangentSpace::dimension() const {
  const Index dims = aligner_.reference.cols(), size = aligner_.reference.size();
  if (aligner_.method().fit == Fit::affine_data) return size - dims * (dims + 1);
  // In reference space, the fits leave a symmetric stretch. Two points in space cannot spin about
  // their own axis.
  const Index motions = size == 6 && dims == 3 ? 5 : dims * (dims + 1) / 2;
  return size - motions - is_curved();
}

Freedom TangentSpace::freedom() const {
  return {aligner_.axes(), aligner_.method().fit, flat_reference().squaredNorm()};
}

// A shape at distance r along the unit tangent u is aligned as cos r (cos r M + sin r u).
void TangentSpace::to_vectors(const AlignedShapes& shapes, Index first, Rows rows) const {
  shapes.points.visit([&](const auto& points) {
    for (Index i = 0; i < rows.rows(); ++i) {
      double of_shape = 1, of_reference = 1;
      if (const double distance = shapes.distances[first + i]; is_curved() && distance > 0) {
        const double tangent = std::tan(distance);
        if (tangent > 1e8) {
          reject("shapes[", first + i,
                 "] is at right angles to the reference in shape space, so it "
                 "has no tangent vector. Leave it out, or allow reflections");
        }
        of_reference = distance / tangent;
        of_shape = of_reference * (1 + tangent * tangent);
      }
      rows.row(i) = of_shape * points.matrix().row(first + i).template cast<double>() -
                    of_reference * flat_reference();
    }
  });
}

Array<double> TangentSpace::vectors(const AlignedShapes& shapes) const {
  Array<double> all(shapes.points.view().shape());
  parallel_chunks(all.rows(), grain_for(16 * all.cols()), [&](Index begin, Index end) {
    to_vectors(shapes, begin, {all.row(begin), end - begin, all.cols()});
  });
  return all;
}

void TangentSpace::to_shapes(Rows rows) const {
  const Index landmarks = aligner_.reference.rows(), dims = aligner_.reference.cols();
  const auto weights = aligner_.weights.matrix();
  const double mass = weights.sum();
  const bool is_even = (weights.array() == weights(0)).all();
  for (Index i = 0; i < rows.rows(); ++i) {
    // Components are centred with even weights, and aligned shapes with the fit's.
    Rows points(&rows(i, 0), landmarks, dims);
    double squared_length = 0;
    for (Index a = 0; a < dims && !is_even; ++a) {
      points.col(a).array() -= points.col(a).dot(weights.col(0)) / mass;
      squared_length += points.col(a).cwiseAbs2().dot(weights.col(0));
    }
    double of_vector = 1, of_reference = 1;
    if (is_curved()) {
      const double length =
          std::sqrt(is_even ? weights(0) * rows.row(i).squaredNorm() : squared_length);
      const double cosine = std::cos(length);
      of_vector = length > 0 ? cosine * std::sin(length) / length : 1;
      of_reference = cosine * cosine;
    }
    rows.row(i) = of_vector * rows.row(i) + of_reference * flat_reference();
  }
}

void TangentSpace::realign(Rows rows, const std::vector<Gap>& gaps) const {
  const auto count = static_cast<Index>(gaps.size());
  Array<double> shapes({count, aligner_.reference.rows(), aligner_.reference.cols()});
  for (Index k = 0; k < count; ++k) shapes.matrix().row(k) = rows.row(gaps[k].row);
  to_shapes(shapes.matrix());
  const Specimens specimens(shapes, aligner_.weight_row());
  const Array<double> whole = vectors(specimens.place(aligner_.axes(), aligner_.method()));
  for (Index k = 0; k < count; ++k) rows.row(gaps[k].row) = whole.matrix().row(k);
}

}  // namespace viewfold::alignment
