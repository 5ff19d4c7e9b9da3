#include "shapes/alignment/start.hpp"

#include <cmath>
#include <numeric>

#include "shapes/alignment/affine.hpp"
#include "shapes/alignment/refinement.hpp"
#include "support/parallel.hpp"

namespace viewfold::alignment {
namespace {

/// The candidate that at most `sample` shapes fit best, moved one step towards them.
Axes best_of(const std::vector<Axes>& candidates, const Specimens& specimens, Method method,
             Index sample) {
  std::vector<Slope> slopes(candidates.size());
  const auto count = static_cast<Index>(candidates.size());
  // A survey of all the shapes is parallel in itself.
  const Index grain =
      sample < specimens.count() ? grain_for(16 * sample * candidates[0].size()) : count;
  parallel_chunks(count, grain, [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      const Survey survey = specimens.survey(candidates[k], method, sample);
      slopes[k] = slope_at(candidates[k], survey, specimens, method);
    }
  });
  Index best = 0;
  for (Index k = 1; k < count; ++k) {
    // Rounding must not decide between candidates that are equally good.
    if (!(slopes[k].cost >= slopes[best].cost - 1e-12 * std::abs(slopes[best].cost))) {
      if (std::isfinite(slopes[k].cost)) best = k;
    }
  }
  return candidates[best] + slopes[best].step;
}

/// Fits each shape of the chain onto the landmarks known so far, and adopts its others.
Axes chained(const Specimens& specimens, Method method, const std::vector<Index>& chain) {
  Axes reference = specimens.centred(chain[0]);
  Weights known = Weights::Zero(specimens.landmarks());
  for (const Index link : chain) {
    Array<double> placed;
    if (link != chain[0]) {
      const Specimens one(specimens.shapes().slice(link, link + 1), known);
      placed = one.place(reference, method).points.view().copy<double>();
    }
    for (Index j = 0; j < specimens.landmarks(); ++j) {
      if (known[j] > 0 || !specimens.is_visible(link, j)) continue;
      known[j] = specimens.weights()[j];
      if (!placed.empty()) reference.col(j) = placed.item(0).row(j);
    }
  }
  return centred(reference, specimens.weights());
}

Axes through_the_strata(const Specimens& specimens, Method method,
                        const std::vector<Index>& chain) {
  // The refinement does the rest, and for a rotation the chain offers an exact start too.
  const double tolerance = method.is_affine() || chain.empty() ? 1e-7 : 1e-3;
  std::vector<Axes> candidates;
  if (specimens.landmarks() > specimens.dims()) {
    const Axes affine = reference_space_solution(specimens, tolerance);
    const Survey survey = specimens.survey(affine, {Fit::affine_data});
    candidates.push_back(transformed(euclidean_upgrade(survey.totals, specimens), affine));
    if (method.is_affine()) return candidates[0];
    // The upgrade leaves the handedness open.
    candidates.push_back(transformed(mirror(), candidates[0]));
  }
  // Shapes may overlap enough for a rotation and still leave the affine stratum undetermined.
  if (!chain.empty()) candidates.push_back(chained(specimens, method, chain));
  return best_of(candidates, specimens, method, specimens.count());
}

}  // namespace

Axes central_start(const Specimens& specimens, Method method) {
  constexpr Index kCandidates = 4, kSample = 8;
  const Index stride = ceil_div(specimens.count(), kSample);
  const Index sampled = ceil_div(specimens.count(), stride);
  std::vector<Axes> candidates;
  for (Index k = 0, count = std::min(kCandidates, sampled); k < count; ++k) {
    candidates.push_back(specimens.centred(k * sampled / count * stride));
  }
  return best_of(candidates, specimens, method, kSample);
}

Axes stratified_start(const Specimens& specimens, Method method, const std::vector<Index>& chain) {
  // Where the shapes overlap widely, the chain and a sample of the others start as well as all.
  constexpr Index kSample = 24;
  const Index count = specimens.count(), links = static_cast<Index>(chain.size());
  Index hidden = 0;
  for (Index i = 0; i < count; ++i) hidden += specimens.hidden(i);
  if (links == 0 || count < 2 * (links + kSample) || 3 * hidden > count * specimens.landmarks()) {
    return through_the_strata(specimens, method, chain);
  }
  Array<double> sample({links + kSample, specimens.landmarks(), specimens.dims()});
  specimens.shapes().visit([&](auto* points) {
    for (Index k = 0; k < sample.rows(); ++k) {
      const Index shape = k < links ? chain[k] : (k - links) * count / kSample;
      std::copy_n(points + shape * sample.cols(), sample.cols(), sample.row(k));
    }
  });
  std::vector<Index> first_rows(links);
  std::iota(first_rows.begin(), first_rows.end(), 0);
  return through_the_strata(Specimens(sample, specimens.weights()), method, first_rows);
}

}  // namespace viewfold::alignment
