#include "maps/learned/blend.hpp"

#include <algorithm>
#include <cmath>

#include "maps/learned/small_solve.hpp"
#include "support/product.hpp"

namespace viewfold::learned {
namespace {

using Matrix = RowMatrix<double>;
using Vector = Eigen::VectorXd;

/// Minimises x^T A x / 2 - b^T x over x >= 0, by Lawson and Hanson's active sets.
Vector nonnegative_minimum(const Matrix& A, const Vector& b) {
  Vector x = Vector::Zero(b.size());
  std::vector<Index> free;
  for (Index round = 0; round < 3 * b.size(); ++round) {
    Vector slope = b - A.lazyProduct(x);
    for (const Index i : free) slope[i] = 0;
    Eigen::Index steepest = 0;
    if (slope.maxCoeff(&steepest) <= 1e-9) break;
    free.push_back(steepest);
    for (Index blocked = 0; blocked >= 0;) {
      Matrix part = A(free, free);
      Vector goal = b(free);
      solve_small(part.data(), goal.size(), goal.data());
      double step = 1;
      blocked = -1;
      for (Index i = 0; i < goal.size(); ++i) {
        const double room = x[free[i]] / (x[free[i]] - goal[i]);
        if (goal[i] < 0 && room < step) step = room, blocked = i;
      }
      x(free) += step * (goal - x(free));
      if (blocked >= 0) {
        x[free[blocked]] = 0;
        free.erase(free.begin() + blocked);
      }
    }
  }
  return x;
}

/// The shares s on the simplex that minimise s^T (products + caution * its diagonal) s. Caution
/// spreads them among predictors that the probes cannot tell apart.
Vector best_shares(const Matrix& products, double caution) {
  const Vector scales = (products.diagonal().array().max(0.0) + 1e-28).rsqrt();
  Matrix correlations = scales.asDiagonal() * products * scales.asDiagonal();
  correlations.diagonal().setConstant(1 + caution);
  Vector shares =
      scales.cwiseProduct(nonnegative_minimum(correlations, scales / scales.maxCoeff()));
  // A sliver would cost a solve, and at each query a search, for no gain.
  shares = (shares.array() < 0.005 * shares.sum()).select(0, shares);
  return shares / shares.sum();
}

}  // namespace

Blend blend(const std::vector<const Array<double>*>& residuals) {
  const auto count = static_cast<Index>(residuals.size());
  const Index probes = residuals[0]->rows(), outputs = residuals[0]->cols();
  const double caution = 1 / static_cast<double>(probes);
  Array<double> products({probes, count, count});
  Matrix rows(count, outputs);
  for (Index i = 0; i < probes; ++i) {
    for (Index c = 0; c < count; ++c) rows.row(c) = residuals[c]->matrix().row(i);
    multiply(rows, rows.transpose(), products.item(i));
  }

  // Reweighting turns squared errors into nearly their lengths, so that no outlier decides.
  Vector weights = Vector::Ones(probes), shares;
  Matrix total(count, count);
  for (int round = 0;; ++round) {
    total.setZero();
    for (Index i = 0; i < probes; ++i) total += weights[i] * products.item(i);
    shares = best_shares(total, caution);
    if (round == 2) break;
    for (Index i = 0; i < probes; ++i) {
      weights[i] = std::sqrt(std::abs(shares.dot(products.item(i).lazyProduct(shares))));
    }
    const double mean = weights.mean() + 1e-14;
    weights = mean / (weights.array() + 0.3 * mean);
  }

  Blend result{{shares.begin(), shares.end()}, Array<double>({probes, outputs}, 0)};
  // Sums before and after a probe, since subtracting it from the total could cancel.
  Array<double> later({probes, count, count}, 0);
  for (Index i = probes - 1; i > 0; --i) {
    later.item(i - 1) = later.item(i) + weights[i] * products.item(i);
  }
  total.setZero();
  for (Index i = 0; i < probes; ++i) {
    const Vector own = best_shares(total + later.item(i), caution);
    for (Index c = 0; c < count; ++c) {
      if (own[c] > 0) result.left_out.matrix().row(i) += own[c] * residuals[c]->matrix().row(i);
    }
    total += weights[i] * products.item(i);
  }
  return result;
}

}  // namespace viewfold::learned
