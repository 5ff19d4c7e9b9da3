// Three measures of small patches, none of which is reliable alone:
//  - growth: how fast the distances to the neighbours rise (Levina and Bickel). Noise and sharp
//    image edges inflate it.
//  - span: the directions that hold nearly all of a patch. It is exact if the patch is flat.
//  - crowding: how often two neighbours are within the patch's radius of each other. It uses only
//    the order of distances, so it survives edges, but boundaries pull it down by up to a quarter.
#include "maps/constrained/dimension.hpp"

#include <algorithm>
#include <cmath>

#include "maps/neighbours.hpp"
#include "maps/samples.hpp"
#include "support/eigenpairs.hpp"
#include "support/parallel.hpp"

namespace viewfold::constrained {
namespace {

constexpr Index kPatches = 160;
// Growth and span use the inner neighbours. Crowding takes more, or a grid's steps would show.
constexpr Index kInner = 16, kOuter = 32, kMostSpan = kInner / 2;

struct Patch {
  double log_growth = 0;  // its mean is 1 / dim
  double crowding = 0;
  Index span = 0, rough_span = 0;  // for 98% and 93% of the variance
};

/// `rows` and `distances` list the patch's centre and then its `outer` neighbours.
Patch measure_patch(const ArrayView& X, const Index* rows, const double* distances, Index outer) {
  const Index k = std::min(outer, kInner);
  Patch patch;
  // The nearest are left out, since evenly spaced samples lack the close pairs that random ones
  // have.
  double expected = 0;
  for (Index j = k / 3; j < k; ++j) {
    patch.log_growth += std::log(distances[k] / distances[j]);
    expected += static_cast<double>(j - k / 3 + 1) / static_cast<double>(j);
  }
  patch.log_growth /= expected;
  const auto squared = [&](double length) { return std::pow(length / distances[k], 2); };
  RowMatrix<double> gram(k, k);
  for (Index i = 1; i <= outer; ++i) {
    for (Index j = 1; j <= i; ++j) {
      const double apart = i == j ? 0 : row_distance(X, rows[i], X, rows[j]);
      if (i <= k) {
        gram(i - 1, j - 1) = gram(j - 1, i - 1) =
            (squared(distances[i]) + squared(distances[j]) - squared(apart)) / 2;
      }
      // On a grid, many are exactly one radius apart; rounding must not decide those.
      if (j < i && i < outer && apart <= (1 + 1e-5) * distances[outer]) {
        patch.crowding += 2.0 / static_cast<double>((outer - 1) * (outer - 2));
      }
    }
  }
  const Array<double> variances = leading_eigenpairs(gram, std::min(k, kMostSpan + 1)).values;
  for (double held = 0; patch.span < variances.size() && held < 0.98 * gram.trace();) {
    patch.rough_span += held < 0.93 * gram.trace();
    held += variances[patch.span++];
  }
  return patch;
}

/// The chance that two random points of a ball lie within its radius of each other.
double ball_crowding(double dim) {
  constexpr int kSteps = 96;
  double cap = 0, half = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double slice = std::pow(std::sin((step + 0.5) * EIGEN_PI / 2 / kSteps), dim);
    half += slice;
    if (step < 2 * kSteps / 3) cap += slice;
  }
  return 1.5 * cap / half;
}

}  // namespace

Index estimate_dimension(const ArrayView& X) {
  const auto index = NeighbourIndex::borrowing(X, "X");
  const Index distinct = index.distinct_count();
  const Index k = std::min(std::clamp(distinct / 8, kInner, kOuter), distinct - 1);
  if (k < 3) return 1;
  const Neighbours near =
      index.nearest(take_rows(X, scattered_rows(X.rows(), kPatches)), k + 1, "X", Copies::skipped);
  const Index count = near.rows.rows();
  std::vector<Patch> patches(count);
  parallel_for(count, [&](Index i) {
    patches[i] = measure_patch(X, near.rows.row(i), near.distances.row(i), k);
  });

  double log_growth = 0, crowding = 0;
  for (const Patch& patch : patches) {
    log_growth += patch.log_growth / static_cast<double>(count);
    crowding += patch.crowding / static_cast<double>(count);
  }
  const Index by_growth = std::lround(std::clamp(1 / log_growth, 1.0, 1e3));
  const auto median = [&](Index Patch::* field) {
    std::nth_element(patches.begin(), patches.begin() + count / 2, patches.end(),
                     [&](const Patch& a, const Patch& b) { return a.*field < b.*field; });
    return patches[count / 2].*field;
  };
  if (median(&Patch::rough_span) <= std::min(by_growth, kMostSpan)) {
    return std::min(by_growth, median(&Patch::span));
  }

  constexpr double kLeastShareSeen = 0.77;
  Index dim = 1;
  while (dim < by_growth &&
         crowding <= ball_crowding(kLeastShareSeen * static_cast<double>(dim + 1)))
    ++dim;
  return dim;
}

}  // namespace viewfold::constrained
