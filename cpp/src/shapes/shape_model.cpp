// Fitting a ShapeModel to 2-D shapes.
#include "viewfold/shape_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "shapes/block_fit.hpp"
#include "shapes/shape_checks.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

using State = ShapeModel::State;

void require_deviations(double deviations, std::string_view name) {
  if (!(deviations >= 0) || std::isinf(deviations)) {
    reject(name, " must be a finite number of standard deviations, 0 or more; got ", deviations);
  }
}

Array<double> clamp_limits(const ShapeModel& model, std::optional<double> clamp) {
  if (!clamp) return {};
  require_deviations(*clamp, "clamp");
  return model.limits(*clamp);
}

/// Calls task(begin, end) on ranges that cover the queries, from many threads.
template <class T, class Task>
void share_out(const State& model, const Queries& queries, const T* shapes, const Task& task) {
  const Index count = queries.batch().rows();
  const bool expects_gaps =
      count > block_rows(model) &&
      (queries.has_confidences() || ConstRows<T>(shapes, 4, 2 * model.landmarks()).hasNaN());
  parallel_chunks(count, task_rows(model, count, expects_gaps), task);
}

/// The mean squared distance over the landmarks that `trust` leaves, or over all.
template <class T>
T mean_error(const T* shape, const T* fitted, Index landmarks, const double* trust) {
  using Values = Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, 1>>;
  if (trust == nullptr) {
    return (Values(shape, 2 * landmarks) - Values(fitted, 2 * landmarks)).squaredNorm() /
           static_cast<T>(landmarks);
  }
  double sum = 0;
  Index visible = 0;
  for (Index k = 0; k < landmarks; ++k) {
    const T* seen = trust[k] > 0 ? shape : fitted;
    const double x = seen[2 * k] - fitted[2 * k], y = seen[2 * k + 1] - fitted[2 * k + 1];
    sum += x * x + y * y;
    visible += trust[k] > 0;
  }
  return static_cast<T>(sum / static_cast<double>(visible));
}

template <class T>
Projection project_all(const State& model, const Queries& queries, const T* shapes,
                       const Array<double>& limits) {
  const ArrayView& given = queries.given();
  const Index landmarks = model.landmarks(), components = model.variances.size();
  Array<T> affine(per_shape(given, {2, 2})), translation(per_shape(given, {2})),
      scale(per_shape(given, {})), coefficients(per_shape(given, {components})),
      error(per_shape(given, {}));
  const ModelAxes<T>& axes = model.axes<T>();
  const double inverses[3] = {1 / axes.lengths[0], 1 / axes.lengths[1], 1 / axes.lengths[2]};
  const auto unpack = [&](Index i, const T* values) {
    for (Index a = 0; a < 2; ++a) {
      translation[2 * i + a] = static_cast<T>(values[a] * inverses[2]);
      for (Index u = 0; u < 2; ++u) {
        affine[4 * i + 2 * a + u] = static_cast<T>(values[kFirstAffine + 2 * u + a] * inverses[u]);
      }
    }
    scale[i] = static_cast<T>(scale_of(values, axes));
    std::copy_n(values + kFirstComponent, components, coefficients.data() + i * components);
  };
  share_out(model, queries, shapes, [&](Index begin, Index end) {
    BlockFit<T> fit(model, queries, shapes, limits);
    Array<T> fitted({std::min(end - begin, block_rows(model)), half_padded<T>(2 * landmarks)});
    Array<double> trust({landmarks});
    for (Index first = begin; first < end; first += fitted.rows()) {
      const Index rows = std::min(fitted.rows(), end - first);
      const Array<T>& parameters = fit(first, rows);
      axes.combine(parameters, rows, fitted.cols(), fitted.data());
      for (Index row = 0, i = first; row < rows; ++row, ++i) {
        unpack(i, parameters.row(row));
        const T* shape = shapes + i * 2 * landmarks;
        error[i] = mean_error(shape, fitted.row(row), landmarks, nullptr);
        if ((queries.has_confidences() || std::isnan(error[i])) && queries.trust(i, trust.data())) {
          error[i] = mean_error(shape, fitted.row(row), landmarks, trust.data());
        }
      }
    }
  });
  return {std::move(affine), std::move(translation), std::move(scale), std::move(coefficients),
          std::move(error)};
}

/// Takes off what the model lacks. Returns false, with `out` unfinished, if a shape is incomplete.
template <class T>
bool remove_excess(const ShapeAxes<T>& complement, ConstRows<T> shapes, Array<T>& excess,
                   Rows<T> out) {
  complement.measure(shapes.data(), shapes.rows(), excess);
  complement.combine(excess, out.rows(), out.cols(), out.data(), shapes.data());
  bool is_complete = true;
  for (Index i = 0; i < out.rows(); ++i) is_complete &= std::isfinite(out(i, 0));
  return is_complete;
}

template <class T>
Array<T> reconstruct_all(const State& model, const Queries& queries, const T* shapes,
                         const Array<double>& limits) {
  const Index size = 2 * model.landmarks(), lacking = size - model.parameters();
  const bool lacks_few = lacking > 0 && lacking < model.parameters() - kFirstComponent / 2 &&
                         limits.empty() && !queries.has_confidences();
  const ShapeAxes<T>* complement = lacks_few ? &model.complement<T>() : nullptr;
  Array<T> fitted(queries.given().shape());
  share_out(model, queries, shapes, [&](Index begin, Index end) {
    const Index block = std::min(end - begin, block_rows(model));
    BlockFit<T> fit(model, queries, shapes, limits);
    Array<T> excess = complement ? complement->amounts_for(block) : Array<T>();
    for (Index first = begin; first < end; first += block) {
      const Index rows = std::min(block, end - first);
      Rows<T> out(fitted.data() + first * size, rows, size);
      if (complement &&
          remove_excess(*complement, {shapes + first * size, rows, size}, excess, out)) {
        continue;
      }
      model.axes<T>().combine(fit(first, rows), rows, size, out.data());
    }
  });
  return fitted;
}

}  // namespace

Array<double> ShapeModel::limits(double deviations) const {
  require_deviations(deviations, "deviations");
  Array<double> limits(variances().shape());
  limits.matrix() = deviations * variances().matrix().cwiseSqrt();
  return limits;
}

Projection ShapeModel::project(const ArrayView& shapes, const FitOptions& options) const {
  const Queries queries(shapes, options.confidences, n_landmarks());
  const Array<double> held = clamp_limits(*this, options.clamp);
  return shapes.visit([&](auto* data) { return project_all(*state_, queries, data, held); });
}

RealArray ShapeModel::reconstruct(const ArrayView& shapes, const FitOptions& options) const {
  const Queries queries(shapes, options.confidences, n_landmarks());
  const Array<double> held = clamp_limits(*this, options.clamp);
  return shapes.visit(
      [&](auto* data) { return RealArray(reconstruct_all(*state_, queries, data, held)); });
}

}  // namespace viewfold
