#include "viewfold/completion.hpp"

#include <cmath>
#include <limits>

#include "shapes/alignment/completion.hpp"
#include "shapes/alignment/gap_filling.hpp"
#include "shapes/alignment/reference.hpp"
#include "shapes/alignment/state.hpp"
#include "shapes/shape_checks.hpp"
#include "support/copy.hpp"
#include "support/parallel.hpp"

namespace viewfold {

using namespace alignment;

namespace {

/// Shapes brought into one frame by similarities, with a first guess in each gap.
struct Framed {
  Array<double> points;  // (n, landmarks, dims)
  Array<double> linear;  // (n, dims, dims)
  std::vector<Gap> gaps;
  Freedom freedom;
};

Framed aligned_to(const Axes& reference, const Specimens& specimens, Method method) {
  AlignedShapes placed = specimens.place(reference, method);
  Framed framed{placed.points.view().copy<double>(),
                std::move(placed.linear),
                {},
                Freedom(reference, method.fit, reference.squaredNorm())};
  for (Index i = 0; i < specimens.count() && method.fit == Fit::similarity; ++i) {
    // A similarity shrinks a shape that fits badly, which would magnify the errors in its gaps.
    const double growth = 1 / std::cos(placed.distances[i]);
    framed.points.item(i) *= growth;
    framed.linear.item(i) *= growth;
  }
  framed.gaps = take_gaps(framed.points.matrix());
  const Matrix guesses = reference.transpose();
  for (const Gap& gap : framed.gaps) {
    for (const Index at : gap.coordinates) framed.points.row(gap.row)[at] = guesses.data()[at];
  }
  return framed;
}

/// Undoing an affine map would blow up the errors of a shape that is seen edge-on. So the shapes
/// only get a common radius, and the affine images of the reference are left free.
Framed at_unit_radius(const Axes& reference, const Specimens& specimens) {
  const Index dims = specimens.dims(), landmarks = specimens.landmarks();
  Framed framed{Array<double>(specimens.shapes().shape()),
                Array<double>({specimens.count(), dims, dims}),
                {},
                Freedom(reference, Fit::affine_data, static_cast<double>(landmarks))};
  double squares = 0;
  for (Index i = 0; i < specimens.count(); ++i) {
    const auto visible = static_cast<double>(landmarks - specimens.hidden(i));
    const double scale = std::sqrt(visible / specimens.squared_size(i));
    squares += specimens.squared_size(i);
    framed.linear.item(i) = scale * Matrix::Identity(dims, dims);
    framed.points.item(i) = scale * specimens.centred(i).transpose();
    for (Index j = 0; j < landmarks && specimens.hidden(i) > 0; ++j) {
      if (specimens.is_visible(i, j)) continue;
      framed.points.item(i).row(j).setConstant(std::numeric_limits<double>::quiet_NaN());
    }
  }
  framed.gaps = take_gaps(framed.points.matrix());
  const double explained = specimens.survey(reference, {Fit::affine_data}).totals.explained;
  const double noise = (1 - explained / squares) / static_cast<double>(dims);
  ShapeGaussian(framed.freedom, {}, noise).fill(framed.points.matrix(), framed.gaps);
  return framed;
}

/// Measures each filled landmark from a visible one, and carries that back to the shape's frame.
template <class T>
void copy_back(const Framed& framed, const Gap& gap, T* shape) {
  const Index dims = framed.points.shape(2);
  const auto linear = framed.linear.item(gap.row);
  const double squared_scale = linear.row(0).squaredNorm();
  const double* points = framed.points.row(gap.row);
  Index visible = 0;
  while (visible < static_cast<Index>(gap.coordinates.size()) &&
         gap.coordinates[visible] == visible) {
    ++visible;
  }
  for (const Index at : gap.coordinates) {
    const Index axis = at % dims;
    double offset = 0;
    for (Index a = 0; a < dims; ++a) {
      offset += linear(a, axis) * (points[at - axis + a] - points[visible + a]);
    }
    shape[at] =
        static_cast<T>(shape[visible + axis] + (squared_scale > 0 ? offset / squared_scale : 0));
  }
}

}  // namespace

RealArray alignment::completed(const Specimens& specimens, Method method) {
  // The reference is only a frame and a first guess, so a slow iteration may stop early.
  GpaOptions rough;
  rough.max_iterations = 100;
  const Axes reference = find_reference(specimens, method, rough).reference;
  Framed framed = method.is_affine() ? at_unit_radius(reference, specimens)
                                     : aligned_to(reference, specimens, method);
  fill_gaps(framed.points.matrix(), framed.gaps, framed.freedom);
  return copy_of(specimens.shapes()).visit([&](auto shapes) {
    for (const Gap& gap : framed.gaps) copy_back(framed, gap, shapes.row(gap.row));
    return RealArray(std::move(shapes));
  });
}

RealArray complete(const ArrayView& shapes, Transform transform) {
  require_shapes(shapes, "shapes", kAnyDims, 2);
  GpaOptions options;
  options.transform = transform;
  const Aligner aligner(options, shapes.shape(1), shapes.shape(2));
  const Specimens specimens(shapes, aligner.weight_row());
  return specimens.has_gaps() ? completed(specimens, aligner.method()) : copy_of(shapes);
}

}  // namespace viewfold
