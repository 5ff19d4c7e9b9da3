#include "shapes/gap_fit.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/weighted_fit.hpp"
#include "shapes/shape_checks.hpp"
#include "shapes/thin_multiply.hpp"
#include "support/checks.hpp"

namespace viewfold {
namespace {

/// Some detectors overshoot 1, and COCO marks a visible joint with 2. Percentages are refused.
constexpr double kMostConfidence = 2;

Index batch_capacity(const GapPrior& prior, Index shapes) {
  const bool is_small = prior.penalties.size() <= 128;
  return std::min(shapes, is_small ? kernels::kMostSystems : kernels::kMostLanes<double>);
}

}  // namespace

Queries::Queries(const ArrayView& shapes, const std::optional<ArrayView>& confidences,
                 Index landmarks)
    : given_(shapes), batch_(as_batch(shapes, "shapes", landmarks, 2)), confidences_(confidences) {
  if (!confidences) return;
  const Extents each = per_shape(shapes, {landmarks});
  if (confidences->shape() == each) {
    confidence_step_ = landmarks;
  } else if (confidences->shape() != Extents{landmarks}) {
    reject("confidences must have the shape ", each, ", or (", landmarks,
           ",) for all shapes alike; got ", confidences->shape());
  }
}

bool Queries::trust(Index i, double* confidences) const {
  const Index landmarks = batch_.shape(1);
  if (confidences_) {
    confidences_->visit([&](auto* all) {
      for (Index k = 0; k < landmarks; ++k) {
        const double value = all[i * confidence_step_ + k];
        if (value < 0 || value > kMostConfidence) {
          reject("confidences[", confidences_->ndim() > 1 ? concatenate(i, ", ") : "", k, "] is ",
                 value, "; it must be from 0 to 1");
        }
        confidences[k] = value > 0 ? std::min(value, 1.0) : 0;
      }
    });
  } else {
    std::fill_n(confidences, landmarks, 1.0);
  }
  return batch_.visit([&](auto* all) {
    const auto* shape = all + i * 2 * landmarks;
    bool is_doubted = false;
    for (Index k = 0; k < landmarks; ++k) {
      confidences[k] *= !std::isunordered(shape[2 * k], shape[2 * k + 1]);
      is_doubted |= confidences[k] < 1;
    }
    return is_doubted;
  });
}

void Queries::refuse(Index i, const std::string& reason) const {
  require_finite(given_, "shapes", Gaps::allowed);
  std::string position;
  for (Index axis = given_.ndim() - 3; axis >= 0; i /= given_.shape(axis--)) {
    position = concatenate(i % given_.shape(axis), position.empty() ? "" : ", ", position);
  }
  reject("shapes", position.empty() ? "" : "[" + position + "]", " ", reason);
}

template <class T>
GapFit<T>::GapFit(const ShapeModel::State& model, const Queries& queries)
    : prior_(model.prior()),
      queries_(queries),
      landmarks_(model.landmarks()),
      parameters_(model.parameters()),
      capacity_(batch_capacity(prior_, queries.batch().rows())),
      weights_({capacity_, landmarks_}),
      weighted_({capacity_, 2 * landmarks_}),
      origins_({capacity_, 2}),
      sides_({capacity_, prior_.axes.cols()}),
      scratch_({padded(capacity_) * (prior_.penalties.size() + 3) * (sides_.cols() + 1) +
                kernels::kLandmarksAtOnce * (sides_.cols() + kernels::kMostSystems)}) {}

template <class T>
void GapFit<T>::add(Index i, const T* shape, T* parameters) {
  const auto slot = static_cast<Index>(waiting_.size());
  double* weights = weights_.row(slot);
  if (!queries_.trust(i, weights)) return;
  const Index usable = std::count_if(weights, weights + landmarks_, [](double w) { return w > 0; });
  if (usable < 3) {
    queries_.refuse(i, concatenate("has ", usable, " usable landmarks; a fit needs at least 3"));
  }
  // A visible landmark is the origin, so that the shape's position costs no precision.
  const Index first =
      std::find_if(weights, weights + landmarks_, [](double w) { return w > 0; }) - weights;
  const double x = origins_.row(slot)[0] = shape[2 * first];
  const double y = origins_.row(slot)[1] = shape[2 * first + 1];
  if (queries_.has_confidences()) {
    // This weight puts a landmark the share c of the way from where the others would place it to
    // where it was seen.
    for (Index k = 0; k < landmarks_; ++k) {
      const double held = weights[k] * prior_.firmness[k];
      weights[k] = held / (held + (1 - weights[k]));
    }
  }
  double* weighted = weighted_.row(slot);
  for (Index k = 0; k < landmarks_; ++k) {
    const T* point = shape + 2 * (weights[k] > 0 ? k : first);
    weighted[2 * k] = weights[k] * (point[0] - x);
    weighted[2 * k + 1] = weights[k] * (point[1] - y);
  }
  waiting_.push_back({i, parameters});
  if (slot + 1 == capacity_) flush();
}

template <class T>
void GapFit<T>::flush() {
  const auto count = static_cast<Index>(waiting_.size());
  if (count == 0) return;
  thin_multiply(weighted_.matrix().topRows(count), prior_.axes.matrix(),
                sides_.matrix().topRows(count));
  with_isa([&](auto isa) {
    kernels::WeightedFit<isa>::solve({prior_.axes.data(), prior_.penalties.data(), landmarks_,
                                      prior_.penalties.size(), prior_.axes.cols()},
                                     weights_.data(), count, sides_.data(), scratch_.data());
  });
  for (Index slot = 0; slot < count; ++slot) {
    double* solution = sides_.row(slot);
    if (std::isnan(solution[0])) {
      queries_.refuse(waiting_[slot].shape, "has confidences too close to 0 to place it");
    }
    for (Index a = 0; a < 2; ++a) solution[a] += origins_.row(slot)[a] * std::sqrt(landmarks_);
    // The expected shape holds noise as well, and projecting it undoes this much shrinkage.
    for (Index j = 0; j < parameters_; ++j) {
      waiting_[slot].parameters[j] = static_cast<T>(solution[j] * (1 + prior_.penalties[j]));
    }
  }
  waiting_.clear();
}

template class GapFit<float>;
template class GapFit<double>;

}  // namespace viewfold
