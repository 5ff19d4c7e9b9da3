// Fitting a ShapeModel to 2-D shapes.
#include "viewfold/shape_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "shapes/gap_fit.hpp"
#include "shapes/model_blocks.hpp"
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

template <class T>
double scale_of(const T* parameters, const ModelAxes<T>& axes) {
  const Eigen::Map<const Eigen::Matrix<T, 4, 1>> affine(parameters + kFirstAffine);
  const double squares = affine.template cast<double>().squaredNorm() /
                         (axes.lengths[0] * axes.lengths[0] + axes.lengths[1] * axes.lengths[1]);
  if (std::isnormal(squares)) return std::sqrt(squares);
  return affine.template cast<double>().eval().stableNorm() /
         std::hypot(axes.lengths[0], axes.lengths[1]);
}

/// Calls use(first shape, parameters) on blocks that cover the queries, from many threads.
/// `make_use` gives each task its own.
template <class T, class MakeUse>
void fit_blocks(const ShapeModel& model, const State& state, const Queries& queries,
                const T* shapes, std::optional<double> clamp, const MakeUse& make_use) {
  if (clamp) require_deviations(*clamp, "clamp");
  const std::optional<Array<double>> limits =
      clamp ? std::optional(model.limits(*clamp)) : std::nullopt;
  const ModelAxes<T>& axes = state.axes<T>();
  const Index count = queries.batch().rows(), size = queries.batch().cols();
  const Index block = std::min(count, block_rows(state));
  const bool expects_gaps =
      count > block && (queries.has_confidences() || ConstRows<T>(shapes, 8, size).hasNaN());
  parallel_chunks(count, task_rows(state, count, expects_gaps), [&](Index begin, Index end) {
    Array<T> parameters({block, axes.to_parameters.cols()});
    std::optional<GapFit<T>> gaps;
    auto use = make_use();
    for (Index first = begin; first < end; first += block) {
      const Index rows = std::min(block, end - first);
      thin_multiply(ConstRows<T>(shapes + first * size, rows, size), axes.to_parameters.matrix(),
                    Rows<T>(parameters.data(), rows, padded<T>(state.parameters())));
      // NaN anywhere in a shape reaches all of its parameters.
      for (Index i = 0; i < rows; ++i) {
        if (!queries.has_confidences() && std::isfinite(parameters.row(i)[0])) continue;
        if (!gaps) gaps.emplace(state, queries);
        gaps->add(first + i, shapes + (first + i) * size, parameters.row(i));
      }
      if (gaps) gaps->flush();
      for (Index i = 0; i < rows; ++i) {
        T* fitted = parameters.row(i);
        if (!std::isfinite(fitted[0] + fitted[1])) queries.refuse(first + i, "is too large to fit");
        if (!limits) continue;
        const double scale = scale_of(fitted, axes);
        for (Index j = 0; j < limits->size(); ++j) {
          const auto most = static_cast<T>(scale * (*limits)[j]);
          fitted[kFirstComponent + j] =
              std::min(std::max(fitted[kFirstComponent + j], -most), most);
        }
      }
      use(first, std::as_const(parameters).matrix().topLeftCorner(rows, state.parameters()));
    }
  });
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
Projection project_all(const ShapeModel& model, const State& state, const Queries& queries,
                       const T* shapes, std::optional<double> clamp) {
  const ArrayView& given = queries.given();
  const Index landmarks = state.landmarks(), components = state.variances.size();
  Array<T> affine(per_shape(given, {2, 2})), translation(per_shape(given, {2})),
      scale(per_shape(given, {})), coefficients(per_shape(given, {components})),
      error(per_shape(given, {}));
  const ModelAxes<T>& axes = state.axes<T>();
  const double inverses[3] = {1 / axes.lengths[0], 1 / axes.lengths[1], 1 / axes.lengths[2]};
  const Index block = std::min(queries.batch().rows(), block_rows(state));
  fit_blocks(model, state, queries, shapes, clamp, [&] {
    return [&, fitted = Array<T>({block, axes.to_shapes.cols()}),
            trust = Array<double>({landmarks})](Index first, const auto& parameters) mutable {
      thin_multiply(parameters, axes.to_shapes.matrix(),
                    fitted.matrix().topRows(parameters.rows()));
      for (Index row = 0, i = first; row < parameters.rows(); ++row, ++i) {
        const T* values = parameters.row(row).data();
        for (Index a = 0; a < 2; ++a) {
          translation[2 * i + a] = static_cast<T>(values[a] * inverses[2]);
          for (Index u = 0; u < 2; ++u) {
            affine[4 * i + 2 * a + u] =
                static_cast<T>(values[kFirstAffine + 2 * u + a] * inverses[u]);
          }
        }
        scale[i] = static_cast<T>(scale_of(values, axes));
        std::copy_n(values + kFirstComponent, components, coefficients.data() + i * components);
        const T* shape = shapes + i * 2 * landmarks;
        error[i] = mean_error(shape, fitted.row(row), landmarks, nullptr);
        if ((queries.has_confidences() || std::isnan(error[i])) && queries.trust(i, trust.data())) {
          error[i] = mean_error(shape, fitted.row(row), landmarks, trust.data());
        }
      }
    };
  });
  return {std::move(affine), std::move(translation), std::move(scale), std::move(coefficients),
          std::move(error)};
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
  return shapes.visit(
      [&](auto* data) { return project_all(*this, *state_, queries, data, options.clamp); });
}

RealArray ShapeModel::reconstruct(const ArrayView& shapes, const FitOptions& options) const {
  const Queries queries(shapes, options.confidences, n_landmarks());
  const Index size = 2 * n_landmarks();
  return shapes.visit([&](auto* data) -> RealArray {
    using T = ElementOf<decltype(data)>;
    Array<T> fitted(shapes.shape());
    const auto to_shapes = state_->axes<T>().to_shapes.matrix();
    fit_blocks(*this, *state_, queries, data, options.clamp, [&] {
      return [&](Index first, const auto& parameters) {
        thin_multiply(parameters, to_shapes,
                      Rows<T>(fitted.data() + first * size, parameters.rows(), size));
      };
    });
    return fitted;
  });
}

}  // namespace viewfold
