#include "maps/learned/elimination.hpp"

#include <Eigen/OrderingMethods>
#include <algorithm>
#include <numeric>

#include "support/progress.hpp"

namespace viewfold::learned {
namespace {

using Indices = std::vector<Index>;
constexpr Index kMostPanelRows = 64, kNone = -1;

Indices inverse(const Indices& permutation) {
  Indices result(permutation.size());
  for (Index i = 0; i < static_cast<Index>(result.size()); ++i) result[permutation[i]] = i;
  return result;
}

Indices minimum_degree_order(const SparseMatrix& matrix) {
  using Pattern = Eigen::SparseMatrix<bool, Eigen::ColMajor, Index>;
  Pattern pattern(matrix.rows(), matrix.rows());
  pattern.resizeNonZeros(matrix.starts.back());
  std::copy(matrix.starts.begin(), matrix.starts.end(), pattern.outerIndexPtr());
  std::copy(matrix.columns.begin(), matrix.columns.end(), pattern.innerIndexPtr());
  std::fill_n(pattern.valuePtr(), matrix.starts.back(), true);
  Eigen::AMDOrdering<Index>::PermutationType order;
  Eigen::AMDOrdering<Index>()(pattern.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

/// The elimination tree, and the number of entries in each row of the factor.
struct Tree {
  Indices parent, entries;
};

std::optional<Tree> elimination_tree(const SparseMatrix& matrix, const Indices& order,
                                     Index most_entries) {
  const Index size = matrix.rows();
  const Indices position = inverse(order);
  Tree tree{Indices(size, kNone), Indices(size, 1)};
  Indices seen(size, kNone);
  for (Index k = 0, total = size; k < size; ++k) {
    for (Index at = matrix.starts[order[k]]; at < matrix.starts[order[k] + 1]; ++at) {
      for (Index i = position[matrix.columns[at]]; i < k && seen[i] != k; i = tree.parent[i]) {
        if (tree.parent[i] == kNone) tree.parent[i] = k;
        seen[i] = k;
        ++tree.entries[i];
        ++total;
      }
    }
    if (total > most_entries) return std::nullopt;
    if (k % 1024 == 0) poll_progress();
  }
  return tree;
}

/// Each node's place when every subtree is contiguous and ends at its root.
Indices postorder_places(const Indices& parent) {
  const auto size = static_cast<Index>(parent.size());
  Indices extent(size, 1), place(size), free_end(size);
  for (Index i = 0; i < size; ++i) {
    if (parent[i] != kNone) extent[parent[i]] += extent[i];
  }
  for (Index i = size - 1, roots_end = size; i >= 0; --i) {
    Index& end = parent[i] == kNone ? roots_end : free_end[parent[i]];
    place[i] = free_end[i] = end - 1;
    end -= extent[i];
  }
  return place;
}

/// Joins a row to the panel of its last child while that stores few zeros.
Indices panel_firsts(const Tree& tree) {
  const auto size = static_cast<Index>(tree.parent.size());
  Indices firsts{0};
  for (Index i = 1, needed = tree.entries[0]; i < size; ++i) {
    const Index rows = i + 1 - firsts.back();
    const Index stored = rows * tree.entries[i] + rows * (rows - 1) / 2;
    needed += tree.entries[i];
    if (tree.parent[i - 1] != i || rows > kMostPanelRows || stored - needed > stored / 8 + 64) {
      firsts.push_back(i);
      needed = tree.entries[i];
    }
  }
  firsts.push_back(size);
  return firsts;
}

/// A panel's columns are those of its rows in the matrix, and those that its children pass on.
void find_columns(const SparseMatrix& matrix, Elimination& plan) {
  const Indices order = inverse(plan.position), owner = panel_owners(plan.firsts);
  std::vector<Indices> children(plan.firsts.size());
  Indices seen(matrix.rows(), kNone);
  plan.starts = {0};
  for (Index p = 0; plan.firsts[p] < matrix.rows(); ++p) {
    const Index first = plan.firsts[p], end = plan.firsts[p + 1];
    const auto add = [&](Index column) {
      if (column >= first && std::exchange(seen[column], p) != p) plan.columns.push_back(column);
    };
    for (Index i = first; i < end; ++i) {
      for (Index at = matrix.starts[order[i]]; at < matrix.starts[order[i] + 1]; ++at) {
        add(plan.position[matrix.columns[at]]);
      }
    }
    for (const Index child : children[p]) {
      for (Index at = plan.starts[child]; at < plan.starts[child + 1]; ++at) add(plan.columns[at]);
    }
    std::sort(plan.columns.begin() + plan.starts[p], plan.columns.end());
    plan.starts.push_back(static_cast<Index>(plan.columns.size()));
    const Index beyond = plan.starts[p] + end - first;
    if (beyond < plan.starts[p + 1]) children[owner[plan.columns[beyond]]].push_back(p);
  }
}

}  // namespace

std::optional<Elimination> plan_elimination(const SparseMatrix& matrix, Index most_entries) {
  const Indices order = minimum_degree_order(matrix);
  const std::optional<Tree> tree = elimination_tree(matrix, order, most_entries);
  if (!tree) return std::nullopt;
  const Indices place = postorder_places(tree->parent);
  Elimination plan;
  plan.position.resize(order.size());
  Tree sorted = *tree;
  for (Index i = 0; i < matrix.rows(); ++i) {
    plan.position[order[i]] = place[i];
    sorted.parent[place[i]] = tree->parent[i] == kNone ? kNone : place[tree->parent[i]];
    sorted.entries[place[i]] = tree->entries[i];
  }
  plan.firsts = panel_firsts(sorted);
  find_columns(matrix, plan);
  return plan;
}

Elimination dense_elimination(Index size) {
  const Index rows = size > 600 ? 96 : 48;  // taller panels pass over the matrix less often
  Elimination plan{Indices(size), {}, {0}, {}};
  std::iota(plan.position.begin(), plan.position.end(), 0);
  for (Index first = 0; first < size; first += rows) {
    plan.firsts.push_back(first);
    plan.columns.insert(plan.columns.end(), plan.position.begin() + first, plan.position.end());
    plan.starts.push_back(static_cast<Index>(plan.columns.size()));
  }
  plan.firsts.push_back(size);
  return plan;
}

Indices panel_owners(const Indices& firsts) {
  Indices owner;
  for (Index p = 1; p < static_cast<Index>(firsts.size()); ++p) owner.resize(firsts[p], p - 1);
  return owner;
}

}  // namespace viewfold::learned
