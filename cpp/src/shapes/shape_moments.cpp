#include "viewfold/shape_moments.hpp"

#include <cmath>

#include "shapes/shape_checks.hpp"
#include "shapes/shape_sums.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

constexpr Index kMostShapes = Index{1} << 61;

ShapeSums checked_sums(const ArrayView& shapes) {
  require_shapes(shapes, "shapes", 3, 3);
  if (shapes.shape(1) > ShapeMoments::kMostLandmarks) {
    reject("shapes has ", shapes.shape(1), " landmarks, but moments and chunks allow at most ",
           ShapeMoments::kMostLandmarks, "; fit larger meshes from one array or memory map");
  }
  return sum_shapes(shapes, "shapes");
}

Array<double> divided(Array<double> sum, Index count) {
  sum.matrix() /= static_cast<double>(count);
  return sum;
}

}  // namespace

ShapeMoments::ShapeMoments(ShapeSums&& sums)
    : sums_(std::make_shared<const ShapeSums>(std::move(sums))) {}

ShapeMoments::ShapeMoments(const ArrayView& shapes) : ShapeMoments(checked_sums(shapes)) {}

ShapeMoments ShapeMoments::operator+(const ShapeMoments& other) const {
  if (other.n_landmarks() != n_landmarks()) {
    reject("cannot add shapes of ", other.n_landmarks(), " landmarks to shapes of ", n_landmarks());
  }
  const ShapeSums &a = *sums_, &b = *other.sums_;
  ShapeSums sum{a.count + b.count, Array<double>(a.shapes.shape()),
                Array<double>(a.products.shape()), a.rounding + b.rounding};
  sum.shapes.matrix() = a.shapes.matrix() + b.shapes.matrix();
  sum.products.matrix() = a.products.matrix() + b.products.matrix();
  if (sum.count > kMostShapes || !std::isfinite(sum.products.matrix().trace())) {
    reject("the sum of these moments overflows");
  }
  return ShapeMoments(std::move(sum));
}

Index ShapeMoments::n_shapes() const { return sums_->count; }
Index ShapeMoments::n_landmarks() const { return sums_->shapes.rows(); }
Array<double> ShapeMoments::mean() const { return divided(sums_->shapes, n_shapes()); }

Array<double> ShapeMoments::second_moment() const {
  Array<double> moment = divided(sums_->products, n_shapes());
  moment.reshape({n_landmarks(), 3, n_landmarks(), 3});
  return moment;
}

ModelFile ShapeMoments::to_file() const {
  ModelFile file("ShapeMoments");
  file.put_integer("count", sums_->count);
  file.put("shapes", sums_->shapes);
  file.put("products", sums_->products);
  file.put_number("rounding", sums_->rounding);
  return file;
}

ShapeMoments ShapeMoments::from_file(const ModelFile& file) {
  file.require_kind("ShapeMoments");
  const auto& shapes = file.array<double>("shapes", {ModelFile::kAny, 3});
  if (shapes.rows() < 3 || shapes.rows() > kMostLandmarks) {
    file.corrupt(concatenate("moments cannot have ", shapes.rows(), " landmarks"));
  }
  ShapeSums sums{file.integer("count", 1, kMostShapes), shapes,
                 file.array<double>("products", {shapes.size(), shapes.size()}),
                 file.number("rounding")};
  const auto products = sums.products.matrix();
  const double trace = products.trace(), slack = 1e-9 * trace;
  if (sums.rounding < 0 || !std::isfinite(trace) || products.diagonal().minCoeff() < -slack ||
      products.cwiseAbs().maxCoeff() > trace ||
      (products - products.transpose()).cwiseAbs().maxCoeff() > slack ||
      (shapes.matrix() / std::sqrt(sums.count)).squaredNorm() > trace + slack) {
    file.corrupt("its sums are not those of any shapes");
  }
  return ShapeMoments(std::move(sums));
}

}  // namespace viewfold
