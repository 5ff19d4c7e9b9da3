// viewfold_calls INPUTS SECONDS: times each public call on the arrays that benchmarks/native.py
// wrote, and prints its name and time.
#include <iostream>

#include "timing.hpp"
#include "viewfold/viewfold.hpp"

using namespace viewfold;

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const ModelFile inputs = ModelFile::read(arguments[1]);
  const auto input = [&](const char* name, std::size_t axes) {
    return inputs.real_array(name, Extents(axes, ModelFile::kAny));
  };
  const RealArray solid = input("solid", 3), flat = input("flat", 3), gappy = input("gappy", 3);
  const RealArray queries = input("queries", 3), rotations = input("rotations", 3);
  const RealArray X = input("X", 2), Y = input("Y", 2), X_new = input("X_new", 2);
  const auto& pairs = inputs.integers("pairs", {ModelFile::kAny, 2}, 0, X.view().rows());
  const auto& labels = inputs.integers("labels", {ModelFile::kAny}, 0, 9);
  // A file holds no NaN, so zero marks the gaps.
  const auto with_gaps = [](Array<double> shapes) {
    std::replace(shapes.begin(), shapes.end(), 0.0, std::numeric_limits<double>::quiet_NaN());
    return shapes;
  };
  const Array<double> gaps = with_gaps(gappy.as<double>());
  const ArrayView query_gaps = ArrayView(gaps).slice(0, queries.view().rows());

  const auto box = [] { return Views::euler("yxz", {{{-1.5, 1.5}, {-1, 1}, 0}}); };
  const Views views = box();
  ModelOptions twelve;
  twelve.n_components = 12;
  GpaOptions rigid, affine;
  rigid.transform = Transform::rigid;
  affine.transform = Transform::affine;
  ConstrainedMapOptions straight, geodesic;
  straight.dim = geodesic.dim = 2;
  geodesic.distance = Distance::geodesic;

  const ShapeModel model = cspa(solid, views, twelve);
  const RealArray coefficients = model.project(queries).coefficients;
  const Alignment fit = gpa(flat);
  const ShapePCA pca = fit.pca(12);
  const ConstrainedMap paper = constrained_map(X, Y, pairs, straight);
  const LearnedMap learned = learn_map(X, Y, pairs);
  const RealArray predicted = learned.predict(X);
  const std::string path = std::string(arguments[1]) + ".saved";

  const std::pair<const char*, std::function<void()>> calls[] = {
      {"Views.euler", box},
      {"Views.sample", [&] { views.sample(queries.view().rows(), 0); }},
      {"ShapeMoments", [&] { ShapeMoments{solid}; }},
      {"cspa", [&] { cspa(solid, views, twelve); }},
      {"dspa", [&] { dspa(solid, rotations, twelve); }},
      {"cpa", [&] { cpa(solid, views); }},
      {"ppa", [&] { ppa(solid, rotations); }},
      {"separate_bases", [&] { separate_bases(solid, views, twelve); }},
      {"sgpa_pca", [&] { sgpa_pca(flat, twelve); }},
      {"ShapeModel.reconstruct", [&] { model.reconstruct(queries); }},
      {"ShapeModel.reconstruct, gaps", [&] { model.reconstruct(query_gaps); }},
      {"ShapeModel.project", [&] { model.project(queries); }},
      {"ShapeModel.synthesize", [&] { model.synthesize(coefficients); }},
      {"gpa", [&] { gpa(solid); }},
      {"gpa, rigid", [&] { gpa(solid, rigid); }},
      {"gpa, affine", [&] { gpa(flat, affine); }},
      {"gpa, gaps", [&] { gpa(gaps); }},
      {"complete", [&] { complete(gaps); }},
      {"Alignment.align", [&] { fit.align(queries); }},
      {"Alignment.pca", [&] { fit.pca(12); }},
      {"ShapePCA.project", [&] { pca.project(queries); }},
      {"ShapePCA.synthesize", [&] { pca.synthesize(coefficients); }},
      {"constrained_map", [&] { constrained_map(X, Y, pairs, straight); }},
      {"constrained_map, geodesic", [&] { constrained_map(X, Y, pairs, geodesic); }},
      {"ConstrainedMap.predict", [&] { paper.predict(X_new); }},
      {"ConstrainedMap.match", [&] { paper.match(X_new); }},
      {"ConstrainedMap.smooth", [&] { paper.smooth(X_new); }},
      {"learn_map", [&] { learn_map(X, Y, pairs); }},
      {"LearnedMap.predict", [&] { learned.predict(X_new); }},
      {"LearnedMap.match", [&] { learned.match(X_new); }},
      {"LearnedMap.nearest", [&] { learned.nearest(X_new, 10); }},
      {"LearnedMap.novelty", [&] { learned.novelty(X_new); }},
      {"foscttm", [&] { foscttm(predicted, Y); }},
      {"angular_error", [&] { angular_error(predicted, Y); }},
      {"label_transfer_accuracy", [&] { label_transfer_accuracy(predicted, labels, Y, labels); }},
      {"save", [&] { fit.save(path); }},
      {"load", [&] { load<Alignment>(path); }},
  };
  for (const auto& [name, call] : calls) {
    std::cout << name << '\t' << seconds(call, std::stod(arguments[2])) << '\n';
  }
}
