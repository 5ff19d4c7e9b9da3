// example MODEL OUTPUT: applies a 14-landmark ShapeModel that Python saved, then fits a model, an
// alignment and a map of its own. It saves its model to OUTPUT and prints each result on a line.
#include <Eigen/Eigenvalues>
#include <cmath>
#include <iostream>
#include <limits>

#include <viewfold/viewfold.hpp>

namespace vf = viewfold;
using Matrix = vf::RowMatrix<double>;

namespace {

template <class Values>
void print(const char* name, const Values& values) {
  const Eigen::IOFormat one_line(17, Eigen::DontAlignCols, " ", " ");
  std::cout << name << ' ' << values.format(one_line) << '\n';
}

/// Stands in for your data: each row is a shape (x, y, z, x, y, z, ...) that bends with time.
Matrix capture(int frames, int landmarks) {
  return Matrix::NullaryExpr(frames, 3 * landmarks, [](Eigen::Index t, Eigen::Index j) {
    return std::sin(1.0 * j * j) + 0.3 * std::sin(0.002 * t * (j + 1) + j);
  });
}

void run(const char* model_path, const char* output_path) {
  const Matrix frames = capture(200, 14);
  const vf::ArrayView shapes = vf::ArrayView(frames).reshaped({200, 14, 3});  // no copy

  // A model from Python fills in a hidden landmark.
  const auto loaded = vf::load<vf::ShapeModel>(model_path);
  Matrix seen = frames.row(7).reshaped<Eigen::RowMajor>(14, 3).leftCols(2);
  seen.row(5).setConstant(std::numeric_limits<double>::quiet_NaN());
  print("filled", loaded.reconstruct(seen).as<double>().matrix());

  // A model for a camera that goes half way round.
  vf::EulerOptions in_degrees;
  in_degrees.degrees = true;
  const auto views = vf::Views::euler("yxz", {{{-90, 90}, {-30, 30}, 0}}, in_degrees);
  vf::ModelOptions options;
  options.n_components = 6;
  const vf::ShapeModel model = vf::cspa(shapes, views, options);
  model.save(output_path);
  print("variances", model.variances().matrix());

  // Results are plain Eigen maps, for your own Eigen code.
  const vf::Alignment fit = vf::gpa(shapes);
  const Matrix inertia = fit.reference().matrix().transpose() * fit.reference().matrix();
  print("inertia", Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(inertia).eigenvalues());

  // From a shape to its time, given the times of every tenth.
  const Eigen::VectorXd times = Eigen::VectorXd::LinSpaced(20, 0, 190);
  vf::Array<vf::Index> pairs({20, 2});
  for (vf::Index i = 0; i < 20; ++i) pairs.matrix().row(i) << 10 * i, i;
  const vf::LearnedMap mapping = vf::learn_map(frames, times, pairs);
  print("times", mapping.predict(frames.middleRows(41, 8)).as<double>().matrix());
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: example MODEL OUTPUT\n";
    return 2;
  }
  try {
    run(arguments[1], arguments[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
