#include "maps/learned/trials.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "maps/samples.hpp"
#include "support/parallel.hpp"

namespace viewfold::learned {

Trial kernel_trial(const Problem& problem, const Array<double>& targets, Index points,
                   Index centres, const Trial* start) {
  const Centres placed(problem.first_points(centres));
  Array<double> squared = placed.squared_distances(problem.first_points(points));
  for (Index i = 0; i < centres; ++i) squared.row(i)[i] = 0;
  const auto trial_at = [&](double scaled_width) {
    Trial trial{{}, 0, scaled_width * placed.unit(), nullptr, {}};
    auto fit = regress(gaussian(squared, scaled_width), targets, problem.probes(),
                       start ? start->fit.ridge : 0);
    trial.fit.error = HUGE_VAL;
    if (fit) trial.fit = std::move(*fit);
    return trial;
  };

  // Widths go in steps of sqrt(2) near the median distance, and of 2 where the kernel is flat.
  std::vector<double> widths;
  if (start) {
    widths = {start->width / placed.unit()};
  } else {
    Array<double> all = squared;
    all.reshape({all.size(), 1});
    const double median = std::sqrt(typical_distance(all));
    widths = {0.25, 0.354, 0.5, 0.707, 1, 1.41, 2.83, 5.66};
    for (double& each : widths) each *= median;
  }
  std::vector<Trial> trials(widths.size());
  parallel_for(static_cast<Index>(widths.size()),
               [&](Index i) { trials[i] = trial_at(widths[i]); });
  const auto least = std::min_element(trials.begin(), trials.end(), [](auto& a, auto& b) {
    return a.fit.error < b.fit.error * (1 - 1e-6);
  });
  const bool is_narrowest = least == trials.begin(), is_widest = least + 1 == trials.end();
  Trial best = std::move(*least);
  if (best.fit.left_out.empty()) throw std::runtime_error("no kernel could be fitted to the pairs");
  for (int step = 0; step < 12 && (is_narrowest || is_widest); ++step) {
    Trial next = trial_at(best.width / placed.unit() * (is_narrowest ? 0.707 : 2));
    if (!(next.fit.error < 0.98 * best.fit.error)) break;
    best = std::move(next);
  }
  return best;
}

std::vector<Trial> graph_trials(const Problem& problem, const Graph& graph, const Stencils& probes,
                                const Design& design) {
  std::optional<SparseMatrix> energy = build_energy(graph, design);
  std::optional<Green> factored =
      energy ? Green::of(std::move(*energy), kMostEntries) : std::nullopt;
  if (!factored) return {};
  const auto green = std::make_shared<const Green>(std::move(*factored));
  // The Laplacian holds first differences, where the others hold second.
  const Index least = design.family == Family::laplacian ? 2 : 1, count = problem.probes();
  std::vector<Array<double>> kernels = green->covariances(probes, count, count, least, least + 1);
  std::vector<Trial> trials;
  for (const Index power : {least, least + 1}) {
    if (auto fit = regress(std::move(kernels[power - least]), problem.guide, count)) {
      trials.push_back({design, power, 0, green, std::move(*fit)});
    }
  }
  return trials;
}

Array<double> share_out(std::vector<Trial>& trials) {
  std::vector<const Array<double>*> residuals;
  for (const Trial& trial : trials) residuals.push_back(&trial.fit.left_out);
  Blend best = blend(residuals);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].share = best.shares[i];
    if (trials[i].share == 0) trials[i].green.reset();
  }
  return std::move(best.left_out);
}

}  // namespace viewfold::learned
