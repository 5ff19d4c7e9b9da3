#include "shapes/alignment/reference.hpp"

#include <cmath>

#include "shapes/alignment/affine.hpp"
#include "shapes/alignment/overlap.hpp"
#include "shapes/alignment/start.hpp"

namespace viewfold::alignment {
namespace {

Solution minimise(const Specimens& specimens, Method method, const GpaOptions& options) {
  std::vector<Index> chain;
  if (specimens.has_gaps()) chain = require_overlap(specimens, method);
  if (method.fit == Fit::affine_reference) {
    return {reference_space_solution(specimens, options.tolerance)};
  }
  if (method.fit == Fit::affine_data) {
    if (auto closed_form = data_space_solution(specimens)) return {std::move(*closed_form)};
  }
  Axes start = specimens.has_gaps() || method.is_affine()
                   ? stratified_start(specimens, method, chain)
                   : central_start(specimens, method);
  return refine(std::move(start), specimens, method, options.tolerance, options.max_iterations);
}

/// The orthogonal matrix that gives `reference` the handedness of most shapes and their mean
/// orientation. The first shape decides where the others cancel out. `unstretch` brings the turns
/// in `totals` as near to rotations as they go.
Square mean_orientation(const Axes& reference, const Square& unstretch,
                        const kernels::FitTotals& totals, const Specimens& specimens,
                        Method method) {
  constexpr double kLeastAgreement = 0.1;
  const Index dims = specimens.dims();
  const auto count = static_cast<double>(specimens.count());
  const auto first = [&] { return specimens.survey(reference, method, 1).totals; };
  const bool is_mirrored =
      2 * totals.mirrored == count ? first().mirrored > 0 : 2 * totals.mirrored > count;
  const Square flip = is_mirrored ? mirror() : Square::Identity();
  const Square undo = flip * unstretch;
  const auto mean_turn = [&](const kernels::FitTotals& of, double shapes) -> Square {
    const Square sum = undo * square(of.turn[is_mirrored]);
    return sum / (shapes * undo.topLeftCorner(dims, dims).norm() / std::sqrt(dims));
  };

  const Square turn = mean_turn(totals, count);
  Square rotation = nearest_rotation(turn, dims);
  // How firmly the mean holds the rotation about its loosest axis.
  const Square fit = rotation.transpose() * turn;
  const double agreement = fit.trace() - (dims == 3 ? rising_eigenvalues(fit)[2] : 0);
  if (agreement < kLeastAgreement) {
    rotation = nearest_rotation(turn + 2 * kLeastAgreement * mean_turn(first(), 1), dims);
  }
  return rotation.transpose() * flip;
}

}  // namespace

Solution find_reference(const Specimens& specimens, Method method, const GpaOptions& options) {
  const Weights& weights = specimens.weights();
  specimens.require_usable(method);
  Solution solution = minimise(specimens, method, options);

  // Every cost leaves the frame of the reference open, so choose it.
  Axes& reference = solution.reference;
  Square frame;
  if (method.is_affine()) {
    reference = whitened(reference, weights);
    const Method from_reference{Fit::affine_data};
    const auto totals = specimens.survey(reference, from_reference).totals;
    const Square upgrade = euclidean_upgrade(totals, specimens);
    frame = mean_orientation(reference, power(upgrade, -1), totals, specimens, from_reference);
    if (method.fit == Fit::affine_data) frame *= upgrade;
  } else {
    reference = centred(reference, weights);
    frame = mean_orientation(reference, Square::Identity(), solution.totals, specimens, method);
    if (method.fit == Fit::similarity) frame /= std::sqrt(squared_size(reference, weights));
  }
  reference = transformed(frame, reference);
  return solution;
}

}  // namespace viewfold::alignment
