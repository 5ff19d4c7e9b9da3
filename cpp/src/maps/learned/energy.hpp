// Quadratic forms on a graph's nodes that measure how rough a function is.
#pragma once

#include <optional>

#include "maps/learned/elimination.hpp"
#include "maps/learned/graph.hpp"

namespace viewfold::learned {

enum class Family { kernel, charts, laplacian, curve, even_curve, loop, even_loop };

/// Which energy to build, or the Gaussian kernel, which needs none.
struct Design {
  Family family = Family::kernel;
  Index dim = 0, neighbours = 0;

  bool operator==(const Design& other) const {
    return family == other.family && dim == other.dim && neighbours == other.neighbours;
  }
};

/// A symmetric positive semi-definite matrix that sends to zero only what is constant on each
/// part of the graph, or nothing if the graph has no such energy. Charts need their patches
/// measured.
std::optional<SparseMatrix> build_energy(const Graph& graph, const Design& design);

}  // namespace viewfold::learned
