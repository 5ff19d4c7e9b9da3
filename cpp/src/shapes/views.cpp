#include "viewfold/views.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "shapes/euler_box.hpp"
#include "shapes/shape_checks.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace viewfold {

/// Every distribution is a mixture of boxes and single rotations.
struct Views::State {
  std::vector<EulerBox> boxes;
  Array<double> rotations{Extents{0, 3, 3}};
  Array<double> weights;  // of the boxes, then of the rotations; they sum to 1
  Array<double> moments{Extents{3, 3, 3, 3}};
  std::vector<double> cumulative;  // of the weights

  Index n_boxes() const { return static_cast<Index>(boxes.size()); }
};

namespace {

constexpr Index kRotationsPerTask = 2048, kDrawsPerTask = 512;

Array<double> normalised(const std::optional<ArrayView>& given, Index count) {
  if (!given) return Array<double>({count}, 1 / static_cast<double>(count));
  if (given->shape() != Extents{count}) {
    reject("weights must have the shape (", count, ",); got ", given->shape());
  }
  require_finite(*given, "weights");
  Array<double> weights = given->copy<double>();
  for (Index i = 0; i < count; ++i) {
    if (weights[i] < 0) reject("weights[", i, "] is ", weights[i], "; none may be negative");
  }
  const double largest = weights.matrix().maxCoeff();
  if (largest == 0) reject("weights are all zero; at least one must be positive");
  weights.matrix() /= largest;
  weights.matrix() /= weights.matrix().sum();
  return weights;
}

RotationMoments weighted_moments(const Array<double>& rotations, const double* weights) {
  const auto part = [&](Index begin, Index end) {
    RotationMoments sum = RotationMoments::Zero();
    for (Index i = begin; i < end; ++i) {
      const double* r = rotations.row(i);
#pragma GCC unroll 9
      for (int j = 0; j < 9; ++j) {
        for (int k = 0; k <= j; ++k) sum(j, k) += weights[i] * r[j] * r[k];
      }
    }
    return RotationMoments(sum.selfadjointView<Eigen::Lower>());
  };
  return parallel_sum(rotations.rows(), kRotationsPerTask, part,
                      [](RotationMoments& total, const RotationMoments& sum) { total += sum; });
}

/// Output number `position` of SplitMix64, which needs none of those before it.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

Views::Views(State parts) {
  RotationMoments moments =
      weighted_moments(parts.rotations, parts.weights.data() + parts.n_boxes());
  for (Index i = 0; i < parts.n_boxes(); ++i)
    moments += parts.weights[i] * parts.boxes[i].moments();
  std::copy_n(moments.data(), moments.size(), parts.moments.data());
  parts.cumulative.resize(parts.weights.size());
  std::partial_sum(parts.weights.begin(), parts.weights.end(), parts.cumulative.begin());
  state_ = std::make_shared<const State>(std::move(parts));
}

Views Views::uniform() { return euler("zyz", {{{-kPi, kPi}, {0, kPi}, {-kPi, kPi}}}); }

Views Views::euler(std::string_view sequence, const std::array<AngleRange, 3>& ranges,
                   const EulerOptions& options) {
  State parts;
  parts.boxes.emplace_back(sequence, ranges, options);
  // Degrees that pin an angle, or span few, pass the box's own check on its width.
  for (int i = 0; i < 3 && !options.degrees; ++i) {
    if (const double far = std::max(-ranges[i].low, ranges[i].high); far > 4 * kPi) {
      reject("ranges[", i, "] reaches ", far,
             " radians, which is over two turns; for degrees, pass degrees=True");
    }
  }
  parts.weights = normalised({}, 1);
  return Views(std::move(parts));
}

Views Views::discrete(const ArrayView& rotations, const std::optional<ArrayView>& weights) {
  State parts;
  parts.rotations = as_batch(rotations, "rotations", 3, 3).copy<double>();
  if (parts.rotations.empty()) reject("rotations is empty; it must hold at least one rotation");
  require_rotations(parts.rotations, "rotations");
  parts.weights = normalised(weights, parts.rotations.rows());
  return Views(std::move(parts));
}

Views Views::mixture(const std::vector<Views>& views, const std::optional<ArrayView>& weights) {
  if (views.empty()) reject("views is empty; a mixture needs at least one part");
  const Array<double> shares = normalised(weights, static_cast<Index>(views.size()));
  State parts;
  Index rotations = 0;
  for (const Views& part : views) {
    for (const EulerBox& box : part.state_->boxes) parts.boxes.push_back(box);
    rotations += part.state_->rotations.rows();
  }
  parts.rotations = Array<double>({rotations, 3, 3});
  parts.weights = Array<double>({parts.n_boxes() + rotations});
  double* next_rotation = parts.rotations.data();
  for (Index i = 0, box = 0, rotation = parts.n_boxes(); i < shares.size(); ++i) {
    const State& part = *views[i].state_;
    next_rotation = std::copy(part.rotations.begin(), part.rotations.end(), next_rotation);
    for (Index j = 0; j < part.weights.size(); ++j) {
      parts.weights[j < part.n_boxes() ? box++ : rotation++] = shares[i] * part.weights[j];
    }
  }
  return Views(std::move(parts));
}

const Array<double>& Views::moments() const { return state_->moments; }

Array<double> Views::sample(Index count, std::uint64_t seed) const {
  if (count < 0) reject("count must be 0 or more; got ", count);
  const State& parts = *state_;
  const std::uint64_t stream = random_bits(seed, 0);
  Array<double> rotations({count, 3, 3});
  const auto uniform = [&](Index i, Index draw) {
    const std::uint64_t bits = random_bits(stream, 4 * i + draw);
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  };
  // The first part whose cumulative weight is above the draw, found without branches.
  const auto part_of = [&](Index i) {
    Index part = 0;
    if (parts.weights.size() == 1) return part;
    const double mark = uniform(i, 3) * parts.cumulative.back();
    for (Index left = parts.weights.size(); left > 1; left -= left / 2) {
      part += parts.cumulative[part + left / 2 - 1] <= mark ? left / 2 : 0;
    }
    return part;
  };
  parallel_chunks(count, kDrawsPerTask, [&](Index begin, Index end) {
    std::array<double, 3> uniforms[kDrawsPerTask];
    for (Index i = begin, run; i < end; i += run) {
      const Index part = part_of(i);
      run = 1;
      if (part >= parts.n_boxes()) {
        std::copy_n(parts.rotations.row(part - parts.n_boxes()), 9, rotations.row(i));
        continue;
      }
      while (i + run < end && part_of(i + run) == part) ++run;
      for (Index j = 0; j < run; ++j) {
        uniforms[j] = {uniform(i + j, 0), uniform(i + j, 1), uniform(i + j, 2)};
      }
      parts.boxes[part].draw(uniforms, run, rotations.row(i));
    }
  });
  return rotations;
}

std::string Views::summary() const {
  const Index boxes = state_->n_boxes(), count = state_->rotations.rows();
  const std::string rotations = concatenate(count, count == 1 ? " rotation" : " rotations");
  if (boxes == 0) return rotations;
  if (boxes == 1 && count == 0) return state_->boxes[0].summary();
  return concatenate("mixture of ", boxes, boxes == 1 ? " Euler box" : " Euler boxes",
                     count > 0 ? " and " + rotations : "");
}

ModelFile Views::to_file() const {
  std::vector<std::string> sequences, measures;
  Array<double> ranges({state_->n_boxes(), 3, 2});
  double* next = ranges.data();
  for (const EulerBox& box : state_->boxes) {
    sequences.push_back(box.sequence());
    measures.push_back(box.measure());
    for (const AngleRange& range : box.ranges()) {
      *next++ = range.low;
      *next++ = range.high;
    }
  }
  ModelFile file("Views");
  file.put_texts("sequences", std::move(sequences));
  file.put_texts("measures", std::move(measures));
  file.put("ranges", std::move(ranges));
  file.put("rotations", state_->rotations);
  file.put("weights", state_->weights);
  return file;
}

Views Views::from_file(const ModelFile& file) {
  file.require_kind("Views");
  const auto &sequences = file.texts("sequences"), &measures = file.texts("measures");
  if (sequences.size() != measures.size()) file.corrupt("each sequence must have a measure");
  const auto& ranges = file.array<double>("ranges", {static_cast<Index>(sequences.size()), 3, 2});
  State parts;
  parts.rotations = file.array<double>("rotations", {ModelFile::kAny, 3, 3});
  parts.weights = file.array<double>("weights", {ranges.rows() + parts.rotations.rows()});
  const auto weights = parts.weights.matrix().array();
  if (std::abs(weights.sum() - 1) > 1e-6 || (weights < 0).any()) {
    file.corrupt("the weights must be 0 or more, and sum to 1");
  }
  try {
    require_rotations(parts.rotations, "rotations");
    for (Index i = 0; i < ranges.rows(); ++i) {
      const double* ends = ranges.row(i);
      parts.boxes.push_back(EulerBox(sequences[i],
                                     {{{ends[0], ends[1]}, {ends[2], ends[3]}, {ends[4], ends[5]}}},
                                     {false, measures[i]}));
    }
  } catch (const std::invalid_argument& error) {
    file.corrupt(error.what());
  }
  return Views(std::move(parts));
}

}  // namespace viewfold
