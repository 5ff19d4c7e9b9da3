#include "shapes/alignment/refinement.hpp"

#include <Eigen/LU>
#include <cmath>
#include <deque>
#include <utility>

#include "support/progress.hpp"

namespace viewfold::alignment {
namespace {

/// Keeps the step finite if the shapes are flat, and moves no fixed point.
constexpr double kRidge = 1e-14;

/// In data space, gaps give each landmark its own G.
void set_landmark_slopes(const Axes& reference, const Survey& survey, Slope& slope) {
  const Index dims = reference.rows();
  for (Index j = 0; j < reference.cols(); ++j) {
    Eigen::Matrix3d metric = Eigen::Matrix3d::Zero();
    Eigen::Vector3d point = Eigen::Vector3d::Zero(), pull = Eigen::Vector3d::Zero();
    for (Index a = 0, row = 2 * dims; a < dims; ++a) {
      point[a] = reference(a, j);
      pull[a] = survey.sums(a, j) + survey.sums(dims + a, j);
      for (Index b = a; b < dims; ++b) metric(a, b) = metric(b, a) = survey.sums(row++, j);
    }
    const Eigen::Vector3d gradient = metric * point - pull;
    const double trace = metric.trace() > 0 ? metric.trace() : 1;
    metric = metric / trace + kRidge * Eigen::Matrix3d::Identity();
    const Eigen::Vector3d step = metric.inverse() * gradient / -trace;
    for (Index a = 0; a < dims; ++a) {
      slope.gradient(a, j) = gradient[a];
      slope.step(a, j) = step[a];
    }
  }
}

double inner(const Axes& a, const Axes& b) { return a.cwiseProduct(b).sum(); }

/// Limited-memory BFGS on top of the alternating step. Alternation alone crawls when shapes differ
/// widely or overlap in few landmarks.
class Accelerator {
 public:
  Axes direction(const Slope& slope) const {
    if (history_.empty()) return boost_ * slope.step;
    Axes gradient = slope.gradient, way = slope.step;
    double shares[kMemory];
    for (std::size_t k = history_.size(); k-- > 0;) {
      const Change& change = history_[k];
      shares[k] = inner(change.move, gradient) / change.curvature;
      if (k > 0) gradient -= shares[k] * change.gradient;
      way -= shares[k] * change.step;
    }
    for (std::size_t k = 0; k < history_.size(); ++k) {
      const Change& change = history_[k];
      way -= (shares[k] + inner(change.gradient, way) / change.curvature) * change.move;
    }
    if (inner(way, slope.gradient) < 0) return way;
    return slope.step;
  }

  void learn(Axes move, const Slope& before, const Slope& after) {
    Change change{std::move(move), after.gradient - before.gradient, after.step - before.step, 0};
    change.curvature = inner(change.move, change.gradient);
    if (change.curvature > 0) {
      if (history_.size() == kMemory) history_.pop_front();
      history_.push_back(std::move(change));
      boost_ = 1;
    } else {  // near a saddle, which ever longer steps leave
      history_.clear();
      boost_ *= 2;
    }
  }

  void forget() { *this = {}; }

 private:
  static constexpr std::size_t kMemory = 12;

  struct Change {
    Axes move, gradient, step;
    double curvature;
  };
  std::deque<Change> history_;
  double boost_ = 1;
};

/// Estimates the error that a step leaves, from the slowest that the steps have ever shrunk.
class Remainder {
 public:
  double after(double length) {
    const double last = std::exchange(last_, length);
    if (last == 0) return length;
    rate_ = std::max(rate_, length / last);
    return length * std::min(2 * rate_, 1.0);
  }

 private:
  double last_ = 0, rate_ = 0.005;
};

}  // namespace

Slope slope_at(const Axes& reference, const Survey& survey, const Specimens& specimens,
               Method method) {
  const Index dims = specimens.dims();
  const auto& totals = survey.totals;
  // A similarity's cost is the share of the reference left unexplained. Dividing by that share
  // stops the reference from shrinking.
  const bool is_share = method.fit == Fit::similarity;
  const double gain = is_share && totals.explained > 0 ? totals.shown / totals.explained : 1;
  Slope slope{is_share                   ? -totals.explained / totals.shown
              : method.fit == Fit::rigid ? totals.shown - 2 * totals.explained
                                         : -totals.explained,
              Axes(dims, reference.cols()), Axes(dims, reference.cols())};
  const auto pull = survey.sums.topRows(dims);
  if (!specimens.has_gaps() && method.fit == Fit::affine_data) {
    const Square metric = square(totals.metric);
    slope.gradient = transformed(metric, centred(reference, specimens.weights())) - pull;
    slope.step = transformed(-power(metric, -1), slope.gradient);
  } else if (!specimens.has_gaps()) {
    const Eigen::Vector3d middle = centroid(reference, specimens.weights());
    for (Index a = 0; a < dims; ++a) {
      slope.gradient.row(a) =
          totals.metric[0] * (reference.row(a).array() - middle[a]) - gain * pull.row(a).array();
    }
    slope.step = slope.gradient * (-1 / totals.metric[0]);
  } else if (method.fit == Fit::affine_data) {
    set_landmark_slopes(reference, survey, slope);
  } else {
    const auto seen = survey.sums.row(2 * dims).array();
    slope.gradient = (reference.array().rowwise() * seen).matrix() - gain * pull -
                     survey.sums.middleRows(dims, dims);
    slope.step = slope.gradient.array().rowwise() / -seen.max(1.0);
  }
  slope.gradient.array().rowwise() *=
      specimens.weights().array() * (is_share ? 1 / totals.shown : 1);
  return slope;
}

Solution refine(Axes start, const Specimens& specimens, Method method, double tolerance,
                Index max_iterations) {
  constexpr double kRoundingOfCost = 1e-12;
  const Weights& weights = specimens.weights();
  Solution solution{std::move(start), false};
  Axes& reference = solution.reference;
  const auto pass = [&](const Axes& at) {
    poll_progress();
    ++solution.iterations;
    const Survey survey = specimens.survey(at, method);
    solution.totals = survey.totals;
    return slope_at(at, survey, specimens, method);
  };

  Accelerator accelerator;
  Slope slope = pass(reference);
  for (Remainder remainder;;) {
    Axes move = accelerator.direction(slope);
    const double length =
        std::sqrt(std::max(squared_size(move, weights), squared_size(slope.step, weights)) /
                  squared_size(reference, weights));
    solution.converged = remainder.after(length) <= tolerance;
    if (solution.converged || solution.iterations >= max_iterations) break;

    // Try the move, then a quarter of it, then the alternating step, which cannot fail.
    Slope next = pass(reference + move);
    for (int retry = 0; retry < 2 && solution.iterations < max_iterations; ++retry) {
      if (next.cost <= slope.cost + kRoundingOfCost * std::abs(slope.cost)) break;
      move = retry == 0 ? Axes(move / 4) : slope.step;
      if (retry > 0) accelerator.forget();
      next = pass(reference + move);
    }
    reference += move;
    accelerator.learn(std::move(move), slope, next);
    slope = std::move(next);
  }
  reference += slope.step;  // which also places the landmarks of weight zero
  return solution;
}

}  // namespace viewfold::alignment
