// An energy E as a prior on functions: its covariances are the powers of G = (E + shift)^-1,
// taken on functions of mean zero.
#pragma once

#include "maps/learned/cholesky.hpp"
#include "maps/learned/interpolation.hpp"

namespace viewfold::learned {

class Green {
 public:
  /// Returns nothing if the energy cannot be factored within `most_entries`.
  static std::optional<Green> of(const SparseMatrix& energy, double shift, Index most_entries);

  Index entries() const { return factor_.entries(); }

  /// For each power p from `least` to `most`, the covariance W G^p W^T of the first `rows`
  /// stencils W with the first `cols`.
  std::vector<Array<double>> covariances(const Stencils& points, Index rows, Index cols,
                                         Index least, Index most) const;
  /// values += factor * G^power W^T coefficients, at the nodes.
  void add_function(const Stencils& points, const Array<double>& coefficients, Index power,
                    double factor, Array<double>& values) const;

 private:
  explicit Green(Cholesky factor) : factor_(std::move(factor)) {}
  /// Multiplies a block in the factor's order by G.
  void apply(Array<double>& block) const;

  Cholesky factor_;
};

}  // namespace viewfold::learned
