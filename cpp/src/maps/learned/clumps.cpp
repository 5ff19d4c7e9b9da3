#include "maps/learned/clumps.hpp"

#include <algorithm>

#include "maps/disjoint_sets.hpp"
#include "maps/neighbours.hpp"
#include "maps/samples.hpp"

namespace viewfold::learned {
namespace {

// A clump's radius is this many times less than the distance to the next pair, and than that from
// a typical sample to its nearest pair. The second keeps the pairs of a wide cluster apart.
constexpr double kGap = 4;
constexpr Index kLargestClump = 32, kFewestClumped = 6, kTrialSamples = 64;

/// The number of each point's clump, in order of first appearance; nothing if few are in clumps.
std::vector<Index> find_clumps(const Problem& problem) {
  const Index count = problem.size();
  const std::vector<Index>& sites = problem.sites.rows;
  if (count < kFewestClumped || count == static_cast<Index>(sites.size())) return {};
  const auto index = NeighbourIndex::borrowing(problem.points, "X");
  const std::vector<Index> some(sites.end() - std::min<Index>(sites.size(), kTrialSamples),
                                sites.end());
  const double radius =
      typical_distance(index.nearest(take_rows(problem.X, some), 1, "X").distances) / kGap;
  const ArrayView trial = problem.first_points(std::min(count, kTrialSamples));
  if (typical_distance(index.nearest(trial, 2, "X").distances, 1) >= radius) return {};

  const Neighbours near = index.nearest_others(std::min(kLargestClump, count - 1));
  DisjointSets sets(count);
  Index clumped = 0;
  for (Index i = 0; i < count; ++i) {
    const double* distances = near.distances.row(i);
    Index others = 0;
    for (Index j = 1; j < near.rows.cols() && distances[j - 1] < radius; ++j) {
      if (distances[j] > kGap * distances[j - 1]) others = j;
    }
    for (Index j = 0; j < others; ++j) sets.join(i, near.rows.row(i)[j]);
    clumped += others > 0;
  }
  if (clumped < std::max(kFewestClumped, count / 2)) return {};
  std::vector<Index> clumps(count);
  for (Index i = 0, next = 0; i < count; ++i) {
    clumps[i] = sets.find(i) == i ? next++ : clumps[sets.find(i)];
  }
  return clumps;
}

}  // namespace

void merge_clumps(Problem& problem) {
  const std::vector<Index> clumps = find_clumps(problem);
  if (clumps.empty()) return;
  problem.targets = group_means(problem.targets, clumps);
  problem.points = problem.points.visit(
      [&](const auto& points) { return RealArray(group_means(points, clumps)); });
}

}  // namespace viewfold::learned
