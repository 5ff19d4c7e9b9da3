#include "shapes/alignment/overlap.hpp"

#include <limits>
#include <random>

#include "shapes/alignment/affine.hpp"
#include "support/checks.hpp"

namespace viewfold::alignment {
namespace {

/// Gives one random shape the same gaps. If the copies have no common affine function beyond its
/// own coordinates, they determine it.
bool determine_a_random_shape(const Specimens& specimens) {
  const Index dims = specimens.dims(), landmarks = specimens.landmarks();
  if (landmarks <= dims + 1) return false;
  std::mt19937_64 random;
  Array<float> copies(specimens.shapes().shape());
  for (Index j = 0; j < landmarks; ++j) {
    for (Index a = 0; a < dims; ++a) {
      const auto value = static_cast<float>(random() >> 40);
      for (Index i = 0; i < specimens.count(); ++i) {
        copies.row(i)[j * dims + a] =
            specimens.is_visible(i, j) ? value : std::numeric_limits<float>::quiet_NaN();
      }
    }
  }
  const Specimens exact(copies, specimens.weights());
  return shared_affine_functions(exact, dims + 1, 1e-10).values[dims] < 1 - 1e-8;
}

}  // namespace

std::vector<Index> require_overlap(const Specimens& specimens, Method method) {
  const Index count = specimens.count(), least = specimens.least_visible(method);

  std::vector<Index> unknown;
  for (Index j = 0; j < specimens.landmarks(); ++j) {
    Index first = 0;
    while (first < count && !specimens.is_visible(first, j)) ++first;
    if (first == count) reject("landmark ", j, " is missing from all of the shapes. Leave it out");
    if (specimens.weights()[j] > 0) unknown.push_back(j);
  }

  Index fullest = 0;
  for (Index i = 1; i < count; ++i) {
    if (specimens.hidden(i) < specimens.hidden(fullest)) fullest = i;
  }
  std::vector<Index> chain, tied{fullest}, shared(count, 0);
  shared[fullest] = least;
  for (std::size_t next = 0; next < tied.size() && !unknown.empty(); ++next) {
    const Index link = tied[next];
    const auto added = std::partition(unknown.begin(), unknown.end(),
                                      [&](Index j) { return !specimens.is_visible(link, j); });
    if (added == unknown.end()) continue;
    chain.push_back(link);
    for (Index i = 0; i < count; ++i) {
      for (auto j = added; j != unknown.end() && shared[i] < least; ++j) {
        if (specimens.is_visible(i, *j) && ++shared[i] == least) tied.push_back(i);
      }
    }
    unknown.erase(added, unknown.end());
  }
  if (unknown.empty()) return chain;
  if (determine_a_random_shape(specimens)) return {};

  const auto loose = std::find_if(shared.begin(), shared.end(), [&](Index n) { return n < least; });
  reject("shapes[", loose - shared.begin(), "] shares too few visible landmarks with shapes[",
         fullest, "] and the shapes tied to it: ", *loose, ", where this fit needs at least ",
         least);
}

}  // namespace viewfold::alignment
