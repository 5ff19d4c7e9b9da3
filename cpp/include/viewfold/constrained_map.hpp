// The manifold-constrained map of Ham, Ahn and Lee (CVPR 2006). Each pair (u_k, v_k) anchors a
// chart on both sets, and linear maps L_k between the charts' tangent spaces are glued by weights:
//
//   f(x) = sum_k alpha_k(x) (v_k + T_k^T L_k S_k (x - u_k))                                 (eq. 4)
//
// The L_k are those under which overlapping charts disagree least about the samples of X.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "viewfold/mapping.hpp"

namespace viewfold {

/// How far a sample is from an anchor: in a straight line, or along a graph of neighbours.
enum class Distance { euclidean, geodesic };

Distance distance_named(std::string_view name);

struct ConstrainedMapOptions {
  /// The dimension of the two manifolds, at most 32. Estimated from the data if absent.
  std::optional<Index> dim;
  /// How many of its nearest anchors weigh on a sample; dim + 1 if absent.
  std::optional<Index> charts_per_sample;
  Distance distance = Distance::euclidean;
  /// The neighbours of each sample in the graph for geodesic distances; 3 dim + 1 if absent.
  std::optional<Index> n_neighbours;
  /// (pairs, dim, ...): vectors that span Y's tangent space at each pair, if they are known.
  std::optional<ArrayView> y_tangents;
  /// Added to the system's diagonal, as a share of its mean. If absent, it is 1e-8, or 1e-4 if
  /// the pairs are more than 40% as many as the samples of X.
  std::optional<double> ridge;
  /// The solver stops once its residual has shrunk by this factor.
  double tolerance = 1e-10;
  Index max_iterations = 10'000;
};

struct SolverReport {
  bool converged = true;
  Index iterations = 0;
  double residual = 0;  // relative, in the preconditioner's norm
};

/// Where samples lie among the charts.
struct Placement {
  Array<Index> charts;        // (samples, charts per sample), nearest first
  Array<double> weights;      // (samples, charts per sample): eq. 10; each row adds up to one
  Array<double> coordinates;  // (samples, charts per sample, dim): eqs. 1 and 2
};

struct SmoothedSequence {
  RealArray predicted;  // (frames, ...), in Y's space
  Array<Index> rows;    // (frames): the best match of each
};

namespace constrained {
struct Model;
}

/// `match` and `nearest` compare with Y's samples as its charts reconstruct them (eqs. 28, 29).
class ConstrainedMap final : public Mapping {
 public:
  explicit ConstrainedMap(std::shared_ptr<const constrained::Model> model);
  static ConstrainedMap from_file(const ModelFile& file);
  ModelFile to_file() const override;

  /// An approximate `match`: only among the rows of Y that share a chart with the query, and on at
  /// most 64 principal axes of Y. It is faster if Y has many more features than that.
  Array<Index> match_in_shared_charts(const ArrayView& X_new) const;
  /// Maps consecutive frames, with their weights and tangent coordinates smoothed over time by a
  /// straight-line fit in a Gaussian window, whose standard deviation is `width` frames.
  SmoothedSequence smooth(const ArrayView& X_new, double width = 2) const;
  /// S_k (x - u_k) for the chart k: (queries, dim).
  Array<double> chart_coordinates(const ArrayView& X_new, Index chart) const;

  Index n_targets() const override;
  Index dim() const;
  Distance distance() const;
  /// (charts, 2): the pairs that were given, less repeats. Chart k belongs to row k.
  const Array<Index>& pairs() const;
  /// Where the training samples lie.
  const Placement& x_placement() const;
  const Placement& y_placement() const;
  /// Copies of S and T: (charts, dim, ...), with orthonormal rows for each chart. If Y has no more
  /// than dim features, T is the identity and has that many rows.
  RealArray x_tangents() const;
  RealArray y_tangents() const;
  /// L: (charts, rows of T, dim).
  const Array<double>& local_maps() const;
  const SolverReport& solver() const;

 private:
  RealArray predict_batch(const ArrayView& queries) const override;
  Neighbours nearest_batch(const ArrayView& queries, Index k) const override;
  Array<double> novelty_batch(const ArrayView& queries) const override;

  std::shared_ptr<const constrained::Model> model_;
};

/// X and Y are (samples, ...) and finite. `pairs` is (n, 2): a row of X and its row of Y.
/// Check solver().converged on the result.
ConstrainedMap constrained_map(const ArrayView& X, const ArrayView& Y, const Array<Index>& pairs,
                               const ConstrainedMapOptions& options = {});

/// The leading singular values of eq. 11 around the given rows of X, each chart's over its first:
/// (anchors, count). On smooth data they drop after the manifold's dimension.
Array<double> local_singular_values(const ArrayView& X, const Array<Index>& anchors,
                                    std::optional<Index> count = {},
                                    std::optional<Index> charts_per_sample = {});

}  // namespace viewfold
