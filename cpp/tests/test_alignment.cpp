#include <cmath>
#include <limits>

#include "check.hpp"
#include "viewfold/completion.hpp"
#include "viewfold/gpa.hpp"
#include "viewfold/sgpa.hpp"

namespace viewfold::tests {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// Six rigid copies of one 2-D shape of five landmarks.
Array<double> copies() {
  const Array<double> shape = random_array({5, 2});
  Array<double> shapes({6, 5, 2});
  for (Index i = 0; i < 6; ++i) {
    Eigen::Matrix2d turn;
    turn << std::cos(i), -std::sin(i), std::sin(i), std::cos(i);
    shapes.item(i) = (shape.matrix() * turn).array() + static_cast<double>(i);
  }
  return shapes;
}

template <class Result, class Damage>
bool is_refused(const Result& result, const Damage& damage) {
  ModelFile file = result.to_file();
  damage(file);
  return throws<std::invalid_argument>([&] { Result::from_file(file); }, "corrupt");
}

TEST(gpa_aligns_copies_with_a_gap) {
  Array<double> shapes = copies();
  shapes.item(2)(3, 0) = kMissing;
  const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(5, 1, 2);
  GpaOptions options;
  options.weights = weights;
  for (const Transform transform : {Transform::similarity, Transform::rigid, Transform::affine}) {
    options.transform = transform;
    const Alignment fit = gpa(shapes, options);
    CHECK(fit.converged() && fit.distances().matrix().maxCoeff() < 1e-10);
    CHECK(std::isnan(fit.aligned().as<double>().item(2)(3, 1)));
    const RowMatrix<float> query = shapes.item(4).cast<float>();
    const RealArray aligned = fit.align(query);
    CHECK(aligned.as<float>().matrix().cast<double>().isApprox(fit.reference().matrix(), 1e-5));
  }
  CHECK(complete(shapes).as<double>().matrix().isApprox(copies().matrix(), 1e-9));
}

TEST(gpa_names_a_collapsed_shape) {
  Array<double> shapes = copies();
  shapes.item(4).setConstant(0.3);
  CHECK(throws<std::invalid_argument>([&] { gpa(shapes); }, "shapes[4] is collapsed"));
  CHECK(throws<std::invalid_argument>([&] { sgpa_pca(shapes); }, "shapes[4] is collapsed"));
}

TEST(shape_pca_outlives_its_alignment) {
  const Array<double> shapes = random_array({30, 5, 3});
  const ShapePCA pca = gpa(shapes).pca(1.0);
  CHECK(pca.n_components() == 8);
  CHECK(pca.synthesize(pca.project(shapes))
            .matrix()
            .isApprox(gpa(shapes).aligned().as<double>().matrix(), 1e-9));
}

TEST(an_alignment_with_contradictory_fields_is_refused) {
  const Alignment fit = gpa(copies());
  CHECK(!is_refused(fit, [](ModelFile&) {}));
  const auto refuses = [&](const char* name, auto values) {
    return is_refused(fit, [&](ModelFile& file) { file.put(name, values); });
  };
  CHECK(refuses("reference", Array<double>({5, 2}, 1.0)));
  CHECK(refuses("reference", random_array({5, 4})));
  CHECK(refuses("weights", Array<double>({5}, -1.0)));
  CHECK(refuses("weights", Array<double>({5}, 0.0)));
  CHECK(refuses("aligned", Array<double>({0, 5, 2})));
  CHECK(refuses("aligned", random_array({7, 5, 2})));
  CHECK(refuses("missing", Array<Index>({1}, 30)));
  CHECK(refuses("linear", random_array({6, 3, 3})));
  CHECK(refuses("translations", Array<double>({6, 2}, kMissing)));
  CHECK(refuses("sizes", Array<double>({6}, -1.0)));
  CHECK(refuses("distances", Array<double>({6}, 2.0)));
  CHECK(refuses("reflection", Array<Index>({}, 2)));
  CHECK(is_refused(fit, [](ModelFile& file) { file.put_texts("transform", {"projective"}); }));
  CHECK(is_refused(fit, [](ModelFile& file) { file.put_texts("space", {}); }));
  CHECK(is_refused(fit, [](ModelFile& file) { file.put_texts("names", {"nose"}); }));
}

TEST(a_shape_pca_with_contradictory_fields_is_refused) {
  const ShapePCA pca = gpa(random_array({9, 5, 2})).pca(2);
  CHECK(!is_refused(pca, [](ModelFile&) {}));
  const auto refuses = [&](const char* name, const Array<double>& values) {
    return is_refused(pca, [&](ModelFile& file) { file.put(name, values); });
  };
  CHECK(refuses("components", random_array({2, 5, 2})));
  CHECK(refuses("variances", Array<double>({2}, 0.0)));
  CHECK(refuses("total_variance", Array<double>({}, 0.0)));
  CHECK(refuses("scores", Array<double>({0, 2})));
  CHECK(refuses("mean_tangent", random_array({5, 3})));
}

}  // namespace
}  // namespace viewfold::tests
