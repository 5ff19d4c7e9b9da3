// The fields of an alignment and of its principal components in the model file.
#include <cmath>
#include <limits>

#include "shapes/alignment/state.hpp"
#include "shapes/shape_checks.hpp"
#include "support/checks.hpp"

namespace viewfold {

using namespace alignment;

namespace {

constexpr Index kAny = ModelFile::kAny;
constexpr Index kMostInteger = std::numeric_limits<Index>::max();

const std::string& one_text(const ModelFile& file, const std::string& name) {
  if (file.texts(name).size() != 1) file.corrupt(concatenate("'", name, "' must hold one text"));
  return file.texts(name)[0];
}

/// Files hold finite numbers only, so missing landmarks are zeros and a list of their positions.
void put_points(ModelFile& file, const RealArray& points) {
  points.visit([&](auto copy) {
    const Index dims = copy.shape(2);
    std::vector<Index> missing;
    for (Index at = 0; at < copy.size(); at += dims) {
      if (!std::isnan(copy[at])) continue;
      missing.push_back(at / dims);
      std::fill_n(&copy[at], dims, 0);
    }
    file.put("aligned", std::move(copy));
    Array<Index> positions({static_cast<Index>(missing.size())});
    std::copy(missing.begin(), missing.end(), positions.begin());
    file.put("missing", std::move(positions));
  });
}

RealArray saved_points(const ModelFile& file, Index landmarks, Index dims) {
  return file.real_array("aligned", {kAny, landmarks, dims}).visit([&](auto points) {
    if (points.empty()) file.corrupt("it holds no shapes");
    using T = ElementOf<decltype(points.data())>;
    for (const Index at : file.integers("missing", {kAny}, 0, points.size() / dims - 1)) {
      std::fill_n(&points[at * dims], dims, std::numeric_limits<T>::quiet_NaN());
    }
    return RealArray(std::move(points));
  });
}

const Array<double>& lengths(const ModelFile& file, const std::string& name, Index count) {
  const Array<double>& values = file.array<double>(name, {count});
  if (values.matrix().minCoeff() < 0) file.corrupt(concatenate("'", name, "' are negative"));
  return values;
}

}  // namespace

void Aligner::write_to(ModelFile& file) const {
  file.put("reference", reference);
  file.put_texts("transform", {std::string(name_of(transform))});
  file.put_texts("space", {std::string(name_of(space))});
  file.put_integer("reflection", reflection ? *reflection : -1);
  file.put("weights", weights);
  file.put_texts("names", names);
}

Aligner Aligner::read_from(const ModelFile& file) {
  const Array<double>& reference = file.array<double>("reference", {kAny, kAny});
  const Index landmarks = reference.rows(), dims = reference.cols();
  if (dims != 2 && dims != 3) file.corrupt("its reference is neither 2-D nor 3-D");
  GpaOptions options;
  if (const Index saved = file.integer("reflection", -1, 1); saved >= 0) {
    options.reflection = saved > 0;
  }
  options.weights = file.array<double>("weights", {landmarks});
  options.names = saved_names(file, landmarks);
  const std::string &transform = one_text(file, "transform"), &space = one_text(file, "space");
  Aligner aligner = [&] {
    try {
      options.transform = transform_named(transform);
      options.space = space_named(space);
      return Aligner(options, landmarks, dims);
    } catch (const std::invalid_argument& error) {
      file.corrupt(error.what());
    }
  }();
  aligner.reference = reference;
  const Weights weights = aligner.weight_row();
  const double size = squared_size(centred(aligner.axes(), weights), weights);
  if (!(size > 0 && size < 1e155)) file.corrupt("its reference is collapsed or too large");
  return aligner;
}

ModelFile Alignment::to_file() const {
  ModelFile file("Alignment");
  state_->aligner.write_to(file);
  put_points(file, aligned());
  file.put("linear", shapes().linear);
  file.put("translations", shapes().translations);
  file.put("sizes", shapes().sizes);
  file.put("distances", distances());
  file.put_integer("converged", converged());
  file.put_integer("iterations", iterations());
  return file;
}

Alignment Alignment::from_file(const ModelFile& file) {
  file.require_kind("Alignment");
  Aligner aligner = Aligner::read_from(file);
  const Index dims = aligner.reference.cols();
  RealArray points = saved_points(file, aligner.reference.rows(), dims);
  const Index count = points.view().rows();
  const bool has_gaps = !file.integers("missing", {kAny}, 0, kMostInteger).empty();
  AlignedShapes shapes{std::move(points), file.array<double>("linear", {count, dims, dims}),
                       file.array<double>("translations", {count, dims}),
                       lengths(file, "sizes", count), lengths(file, "distances", count)};
  constexpr double kRightAngle = 1.5707963267948968;  // rounded up
  if (aligner.transform == Transform::similarity &&
      shapes.distances.matrix().maxCoeff() > kRightAngle) {
    file.corrupt("its shape distances exceed a right angle");
  }
  return Alignment(std::make_shared<State>(State{std::move(aligner), std::move(shapes), has_gaps,
                                                 file.integer("converged", 0, 1) > 0,
                                                 file.integer("iterations", 0, kMostInteger)}));
}

ModelFile ShapePCA::to_file() const {
  ModelFile file("ShapePCA");
  state_->aligner.write_to(file);
  file.put("mean_tangent", state_->mean);
  file.put("components", components());
  file.put("variances", variances());
  file.put_number("total_variance", total_variance());
  file.put("scores", scores());
  return file;
}

ShapePCA ShapePCA::from_file(const ModelFile& file) {
  file.require_kind("ShapePCA");
  Aligner aligner = Aligner::read_from(file);
  const Index landmarks = aligner.reference.rows(), dims = aligner.reference.cols();
  const Array<double>& components = file.array<double>("components", {kAny, landmarks, dims});
  const Index kept = components.rows();
  State state{std::move(aligner),
              file.array<double>("mean_tangent", {landmarks, dims}),
              components,
              file.array<double>("variances", {kept}),
              file.number("total_variance"),
              file.array<double>("scores", {kAny, kept})};
  if (kept > components.cols() || kept >= state.scores.rows()) {
    file.corrupt("it has more components than its shapes allow");
  }
  for (Index k = 0; k < kept; ++k) {
    if (!(state.variances[k] > 0) || (k > 0 && state.variances[k] > state.variances[k - 1])) {
      file.corrupt("its variances are not positive and falling");
    }
    if (!(std::abs(components.matrix().row(k).squaredNorm() - 1) < 1e-6)) {
      file.corrupt("its components do not have unit length");
    }
  }
  if (state.total_variance < (1 - 1e-9) * state.variances.matrix().sum()) {
    file.corrupt("its variances exceed their total");
  }
  return ShapePCA(std::make_shared<State>(std::move(state)));
}

}  // namespace viewfold
