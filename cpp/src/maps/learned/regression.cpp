#include "maps/learned/regression.hpp"

#include <cmath>

#include "maps/learned/cholesky.hpp"
#include "support/product.hpp"

namespace viewfold::learned {
namespace {

using Row = Eigen::RowVectorXd;

/// Steps down by factors of 100 until the error has clearly turned or settled, then halves the
/// step.
template <class Fit>
std::optional<Regression> with_best_ridge(const Fit& fit) {
  constexpr double kLeastExponent = -10;
  std::optional<Regression> best;
  double best_exponent = 0;
  const auto error_at = [&](double exponent) {
    const double ridge = std::pow(10.0, exponent);
    std::optional<Regression> trial = fit(ridge);
    const double error = trial ? mean_length(trial->left_out) : HUGE_VAL;
    if (!std::isfinite(error)) return HUGE_VAL;
    // With two points every ridge ties, and the least is the one that honours them.
    if (!best || error < best->error * (exponent < best_exponent ? 1 + 1e-6 : 1 - 1e-6)) {
      trial->ridge = ridge, trial->error = error;
      best = std::move(trial), best_exponent = exponent;
    }
    return error;
  };
  double last = HUGE_VAL;
  for (double exponent = 0; exponent >= kLeastExponent; exponent -= 2) {
    const double error = error_at(exponent);
    if (!best || error > 1.1 * best->error) break;
    if (exponent <= -6 && std::abs(error - last) < 1e-3 * error) {
      if (exponent == best_exponent) return best;
      break;
    }
    last = error;
  }
  for (const double step : {1.0, 0.5}) {
    const double middle = best_exponent;
    if (middle > kLeastExponent) error_at(middle - step);
    if (best_exponent == middle) error_at(middle + step);
  }
  return best;
}

/// With H the centring matrix, the coefficients are (H K H + ridge)^+ H y, and a residual left out
/// is its coefficient over that inverse's diagonal entry (Rippa, 1999).
std::optional<Regression> regress_exactly(Array<double> kernel, const Array<double>& centred,
                                          Index probes) {
  auto K = kernel.matrix();
  const auto n = static_cast<double>(kernel.rows());
  for (Index i = 0; i < K.rows(); ++i) {
    for (Index j = 0; j < i; ++j) K(i, j) = K(j, i) = (K(i, j) + K(j, i)) / 2;
  }
  const Row means = K.rowwise().mean();
  const double scale = K.trace() / n - means.mean();
  if (!(scale > 1e-13 * K.trace() / n)) return std::nullopt;
  // The constant vector gets the eigenvalue `scale`, which keeps the matrix well conditioned.
  for (Index i = 0; i < K.rows(); ++i) {
    K.row(i).array() -= means.array() + (means[i] - means.mean() - scale / n);
  }
  std::optional<Regression> best = with_best_ridge([&](double ridge) -> std::optional<Regression> {
    const std::optional<Cholesky> factor = Cholesky::of(kernel, ridge * scale);
    if (!factor) return std::nullopt;
    Regression fit{centred, {}, Array<double>({probes, centred.cols()})};
    factor->solve(fit.coefficients);
    const Array<double> diagonal = factor->inverse_diagonal(probes);
    for (Index i = 0; i < probes; ++i) {
      fit.left_out.matrix().row(i) =
          fit.coefficients.matrix().row(i) / (diagonal[i] - 1 / (n * scale * (1 + ridge)));
    }
    return fit;
  });
  if (!best) return best;
  auto coefficients = best->coefficients.matrix();
  coefficients.rowwise() -= Row(coefficients.colwise().mean());
  best->offset = Array<double>({1, centred.cols()}, 0);
  multiply_add(means, coefficients, best->offset.matrix(), -1.0);
  return best;
}

/// Ridge regression on the features U^-T k(x), where U^T U is the kernel among the centres.
std::optional<Regression> regress_on_centres(Array<double> kernel, const Array<double>& centred,
                                             Index probes) {
  const Index points = kernel.rows(), centres = kernel.cols(), outputs = centred.cols();
  Array<double> among({centres, centres}), features({centres, points});
  among.matrix() = kernel.matrix().topRows(centres);
  const double scale = among.matrix().diagonal().mean() - among.matrix().mean();
  std::optional<Cholesky> whitening;
  for (double jitter = 1e-11; !whitening && jitter < 1; jitter *= 100) {
    whitening = Cholesky::of(among, jitter * scale);
  }
  if (!whitening || !(scale > 0)) return std::nullopt;
  const Row means = kernel.matrix().colwise().mean();
  features.matrix() = (kernel.matrix().rowwise() - means).transpose();
  kernel = {};
  whitening->solve(features, Cholesky::Pass::forward);
  Array<double> normal({centres, centres}), pulls({centres, outputs});
  gram(features.matrix(), normal.matrix());
  multiply(features.matrix(), centred.matrix(), pulls.matrix());

  const auto probed = features.matrix().leftCols(probes);
  std::optional<Regression> best = with_best_ridge([&](double ridge) -> std::optional<Regression> {
    const std::optional<Cholesky> factor = Cholesky::of(normal, ridge * scale);
    if (!factor) return std::nullopt;
    Regression fit{pulls, {}, Array<double>({probes, outputs})};
    factor->solve(fit.coefficients);
    Array<double> reach({centres, probes});
    reach.matrix() = probed;
    factor->solve(reach, Cholesky::Pass::forward);
    const Eigen::ArrayXd kept =
        1 - 1.0 / static_cast<double>(points) - reach.matrix().colwise().squaredNorm().array();
    fit.left_out.matrix() = centred.matrix().topRows(probes);
    multiply_add(probed.transpose(), fit.coefficients.matrix(), fit.left_out.matrix(), -1.0);
    fit.left_out.matrix().array().colwise() /= kept;
    return fit;
  });
  if (!best) return best;
  whitening->solve(best->coefficients, Cholesky::Pass::backward);
  best->offset = Array<double>({1, outputs}, 0);
  multiply_add(means, best->coefficients.matrix(), best->offset.matrix(), -1.0);
  return best;
}

}  // namespace

std::optional<Regression> regress(Array<double> kernel, const Array<double>& targets,
                                  Index probes) {
  const auto fitted = targets.matrix().topRows(kernel.rows());
  const Row mean = fitted.colwise().mean();
  Array<double> centred({kernel.rows(), targets.cols()});
  centred.matrix() = fitted.rowwise() - mean;
  const auto method = kernel.rows() == kernel.cols() ? regress_exactly : regress_on_centres;
  std::optional<Regression> fit = method(std::move(kernel), centred, probes);
  if (fit) fit->offset.matrix() += mean;
  return fit;
}

double mean_length(const Array<double>& rows) { return rows.matrix().rowwise().norm().mean(); }

}  // namespace viewfold::learned
