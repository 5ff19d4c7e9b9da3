// The linear system for the local maps (eqs. 12 to 27), in local coordinates throughout.
//
// With M_k = L_k^T, row k of the system reads  sum_j C_kj M_j O_jk = R_k,  where
//   C_kj = sum_x (delta_kj w_k - w_k w_j) x_k x_j^T      over the samples' coordinates in k and j,
//   O_jk = T_j T_k^T,
//   R_k  = sum_j (sum_x w_k w_j x_k) (T_k (v_j - v_k))^T.
// Only charts that share a sample have a block, and the Kronecker products are never formed.
#pragma once

#include <vector>

#include "maps/constrained/atlas.hpp"
#include "maps/constrained/weights.hpp"

namespace viewfold::constrained {

struct System {
  std::vector<Index> starts, columns;  // row k has blocks starts[k] to starts[k + 1], by column
  Array<double> moments;               // (blocks, dim, dim): C
  Array<double> overlaps;              // (blocks, Y's dim, Y's dim): O
  Array<double> right;                 // (charts, dim, Y's dim): R
  double x_scale = 1, y_scale = 1;     // by which the two sets were brought near unit size
  double default_ridge = 0;

  Index block_at(Index row, Index column) const;
};

System assemble(const Placement& x, const Memberships& memberships, const Atlas& target);

/// The local maps, as (charts, Y's dim, dim), by conjugate gradients.
Array<double> solve(System system, const ConstrainedMapOptions& options, SolverReport& report);

}  // namespace viewfold::constrained
