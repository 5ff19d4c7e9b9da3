// How well a map did. Row i of `predicted` belongs to row i of `truth`.
#pragma once

#include <optional>

#include "viewfold/learned_map.hpp"

namespace viewfold {

/// The fraction of samples closer than the true match: for each prediction, the share of the other
/// rows of `truth` that lie strictly closer to it than its own. Both are (n, ...), with n > 1.
Array<double> foscttm(const ArrayView& predicted, const ArrayView& truth);

/// The angle between each prediction and its truth, which are poses as learn_map takes them. The
/// result is (n), or has their shape if they are angles. Without a target, (n) are angles, (n, d)
/// directions and (n, 3, 3) rotations; (n, 4) could be quaternions, and so needs one.
Array<double> angular_error(const ArrayView& predicted, const ArrayView& truth,
                            std::optional<Target> target = {}, bool degrees = false);

/// The share of predictions whose label is the commonest among their k nearest rows of Y. Of
/// labels that are equally common, that of the nearer row wins.
double label_transfer_accuracy(const ArrayView& predicted, const Array<Index>& labels,
                               const ArrayView& Y, const Array<Index>& y_labels, Index k = 5);

}  // namespace viewfold
