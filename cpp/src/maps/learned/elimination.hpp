// The symbolic half of a sparse Cholesky factorisation: an order that keeps fill low, and the
// pattern of the factor, grouped into dense panels (Davis, Direct Methods, chapters 4 and 7).
#pragma once

#include <optional>
#include <vector>

#include "viewfold/array.hpp"

namespace viewfold::learned {

/// Compressed rows, in any order within a row.
struct SparseMatrix {
  std::vector<Index> starts{0}, columns;
  std::vector<double> values;

  Index rows() const { return static_cast<Index>(starts.size()) - 1; }
};

struct Elimination {
  std::vector<Index> position;  // of each row of the matrix in the factor
  std::vector<Index> firsts;    // panel p has the factor's rows [firsts[p], firsts[p + 1])
  std::vector<Index> starts;    // and the columns[starts[p], starts[p + 1]), rising
  std::vector<Index> columns;
};

/// For a symmetric matrix with both triangles and its whole diagonal stored. Returns nothing if
/// the factor would have more than `most_entries`.
std::optional<Elimination> plan_elimination(const SparseMatrix& matrix, Index most_entries);

Elimination dense_elimination(Index size);

/// The panel that each row of the factor belongs to.
std::vector<Index> panel_owners(const std::vector<Index>& firsts);

}  // namespace viewfold::learned
