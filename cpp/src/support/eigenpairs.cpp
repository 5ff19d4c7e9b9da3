#include "support/eigenpairs.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "kernels/symmetric_eigen.hpp"
#include "support/checks.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"
#include "support/product.hpp"
#include "support/progress.hpp"
#include "support/scaling.hpp"

namespace viewfold {
namespace {

using Matrix = RowMatrix<double>;
using MatrixRef = Eigen::Ref<const Matrix>;

/// The power of two that brings `largest` just under 1.
double unit_scale(double largest) {
  if (!std::isfinite(largest)) reject("the values are too large: their products overflow");
  return scale_to_unit(largest);
}

Eigenpairs dense_eigenpairs(const MatrixRef& matrix, Index count) {
  constexpr Index kLanes = kernels::kMostLanes<double>;
  const Index size = matrix.rows(), step = round_up(size, kLanes);
  const double scale = unit_scale(matrix.cwiseAbs().maxCoeff<Eigen::PropagateNaN>());
  Array<double> work({size + count + kernels::kScratchRows * kLanes, step});
  work.matrix().topLeftCorner(size, size) = scale * matrix;
  work.matrix().topRightCorner(size, step - size).setZero();
  Eigenpairs pairs{Array<double>({count}), Array<double>({count, size})};
  with_isa([&](auto isa) {
    kernels::SymmetricEigen<isa>::leading(work.data(), size, step, count, pairs.values.data(),
                                          work.row(size), work.row(size + count));
  });
  pairs.values.matrix() /= scale;
  if (matrix.isZero(0)) pairs.values.matrix().setZero();
  pairs.vectors.matrix() = work.matrix().block(size, 0, count, size);
  return pairs;
}

/// Plain Lanczos, which needs the fewest products but can miss a copy of a repeated eigenvalue. So
/// it answers only if the part of the matrix that it has not seen is too small to hide one.
std::optional<Eigenpairs> certified_lanczos(const MatrixRef& matrix, Index count,
                                            double tolerance) {
  const Index size = matrix.rows(), most = std::min(size / 2, 40 + 8 * count);
  const double whole = matrix.squaredNorm();
  if (!(whole > 1e-200 && whole < 1e200)) return std::nullopt;
  Matrix space(most + 1, size), projected = Matrix::Zero(most + 1, most + 1), along(1, most);
  std::minstd_rand random;
  for (double& entry : space.row(0)) entry = static_cast<double>(random()) * 0x1p-30 - 1;
  space.row(0).normalize();
  for (Index used = 1, next_check = 3 * count + 8; used <= most; ++used) {
    auto next = space.middleRows(used, 1);
    const auto known = space.topRows(used);
    multiply(space.middleRows(used - 1, 1), matrix, next);
    if (used > 1) next -= projected(used - 1, used - 2) * space.row(used - 2);
    projected(used - 1, used - 1) = next.row(0).dot(space.row(used - 1));
    next -= projected(used - 1, used - 1) * space.row(used - 1);
    multiply(next, known.transpose(), along.leftCols(used));
    multiply_add(along.leftCols(used), known, next, -1.0);
    const double coupling = projected(used, used - 1) = projected(used - 1, used) = next.norm();
    const bool is_exhausted = coupling <= 1e-14 * std::sqrt(whole);
    if (!is_exhausted) next *= 1 / coupling;
    if (used < next_check && !is_exhausted) continue;
    if (used <= count) break;
    next_check += 5;

    const Eigenpairs ritz = dense_eigenpairs(projected.topLeftCorner(used, used), count + 1);
    const auto mix = ritz.vectors.matrix().topRows(count);
    const double unseen = std::sqrt(std::max(whole - projected.squaredNorm(), 0.0) + 1e-13 * whole);
    const double last = ritz.values[count - 1], runner_up = ritz.values[count];
    // On a flat spectrum, the steps that remain will not see enough at this pace.
    const double pace = projected.row(used - 1).squaredNorm();
    if (unseen * unseen - static_cast<double>(most - used) * pace > 4 * last * last) break;
    if (coupling * mix.col(used - 1).cwiseAbs().maxCoeff() > tolerance * std::abs(ritz.values[0])) {
      if (is_exhausted) break;
      continue;
    }
    // Any other eigenvalue is at most the larger one of [[runner-up, coupling], [coupling,
    // unseen]].
    if (last <= unseen || (last - runner_up) * (last - unseen) <= coupling * coupling) break;
    Eigenpairs pairs{ArrayView(ritz.values).slice(0, count).copy<double>(),
                     Array<double>({count, size})};
    multiply(mix, known, pairs.vectors.matrix());
    return pairs;
  }
  return std::nullopt;
}

/// Block Lanczos with full orthogonalisation, in the form that grows the search space by the
/// residuals of the pairs not yet converged. A block as wide as the number of pairs wanted finds
/// every copy of a repeated eigenvalue.
class BlockSearch {
 public:
  static Index block_for(Index count) { return count + std::max<Index>(2, count / 4); }
  /// Five blocks, of which a restart keeps three, so that two rounds in a row never restart.
  static Index capacity_for(Index count) { return std::max<Index>(5 * block_for(count), 32); }

  BlockSearch(const SymmetricOperator& apply, Index size, Index count)
      : apply_(apply),
        count_(count),
        space_({capacity_for(count), size}),
        images_({capacity_for(count), size}),
        projected_(capacity_for(count), capacity_for(count)) {}

  std::optional<Eigenpairs> run(const Array<double>& guesses, double tolerance, Index most_rounds) {
    const Index block = block_for(count_), size = space_.cols();
    Matrix directions = starting_block(guesses), vectors(block, size), previous;
    for (Index round = 0; round < most_rounds; ++round) {
      poll_progress();
      grow(directions);
      const Eigenpairs ritz =
          dense_eigenpairs(projected_.topLeftCorner(used_, used_), std::min(2 * block, used_));
      const auto mix = ritz.vectors.matrix().topRows(block);
      directions.resize(block, size);
      multiply(mix, space_.matrix().topRows(used_), vectors);
      multiply(mix, images_.matrix().topRows(used_), directions);

      Index open = 0;
      bool is_converged = true;
      const double scale = unit_scale(std::abs(ritz.values[0]));
      for (Index i = 0; i < block; ++i) {
        directions.row(open) = scale * (directions.row(i) - ritz.values[i] * vectors.row(i));
        if (directions.row(open).norm() <= tolerance * scale * std::abs(ritz.values[0])) continue;
        is_converged = is_converged && i >= count_;
        ++open;
      }
      if (is_converged) {
        return Eigenpairs{ArrayView(ritz.values).slice(0, count_).copy<double>(),
                          ArrayView(vectors.data(), {count_, size}).copy<double>()};
      }
      directions.conservativeResize(open, size);
      if (used_ + open > space_.rows()) restart(ritz, previous);
      previous = mix;
    }
    return std::nullopt;
  }

 private:
  Matrix starting_block(const Array<double>& guesses) {
    Matrix block(block_for(count_), space_.cols());
    const Index given = std::min(guesses.rows(), block.rows());
    if (given > 0) block.topRows(given) = guesses.matrix().topRows(given);
    for (Index i = given; i < block.rows(); ++i) randomise(block.row(i));
    return block;
  }

  void randomise(Eigen::Ref<Eigen::RowVectorXd> vector) {
    for (double& entry : vector) entry = static_cast<double>(random_() >> 11) * 0x1p-52 - 1;
  }

  /// Normalising a row that a round has shortened magnifies its rounding errors, and the rows
  /// after it inherit them. So rounds go on until one leaves every row nearly whole.
  void orthonormalise(Matrix& rows, const MatrixRef& known) {
    constexpr int kMostRounds = 10;
    Matrix overlap(rows.rows(), known.rows());
    Eigen::VectorXd before(rows.rows());
    bool is_settled = false;
    for (int round = 0; round < 2 || !is_settled; ++round) {
      if (round == kMostRounds) throw std::runtime_error("the eigensolver's basis degenerated");
      for (Index i = 0; i < rows.rows(); ++i) before[i] = rows.row(i).norm();
      multiply(rows, known.transpose(), overlap);
      multiply_add(overlap, known, rows, -1.0);
      is_settled = true;
      for (Index i = 0; i < rows.rows(); ++i) {
        const auto earlier = rows.topRows(i);
        Matrix along(1, i);
        const auto separate = [&] {
          multiply(rows.middleRows(i, 1), earlier.transpose(), along);
          multiply_add(along, earlier, rows.middleRows(i, 1), -1.0);
          return rows.row(i).norm();
        };
        double length = separate();
        is_settled = is_settled && length > 0.5 * before[i];
        if (!(length > 1e-12 * before[i])) {
          randomise(rows.row(i));  // it added nothing new
          length = separate();
        }
        rows.row(i) /= length;
      }
    }
  }

  void grow(Matrix& directions) {
    orthonormalise(directions, space_.matrix().topRows(used_));
    const Index first = used_, added = directions.rows(), size = space_.cols();
    used_ += added;
    space_.matrix().middleRows(first, added) = directions;
    apply_({space_.row(first), added, size}, {images_.row(first), added, size});
    multiply(images_.matrix().middleRows(first, added), space_.matrix().topRows(used_).transpose(),
             projected_.block(first, 0, added, used_));
    for (Index i = first; i < used_; ++i) {
      projected_.col(i).head(i) = projected_.row(i).head(i).transpose();
    }
  }

  /// Shrinks the space to the best vectors found in it, and the steps that led to them from those
  /// of the round before. As in conjugate gradients, these keep most of what the search has learnt.
  void restart(const Eigenpairs& ritz, const Matrix& previous) {
    const auto best = ritz.vectors.matrix();
    Matrix steps = Matrix::Zero(previous.rows(), used_), overlap(previous.rows(), best.rows());
    steps.leftCols(previous.cols()) = previous;
    multiply(steps, best.transpose(), overlap);
    multiply_add(overlap, best, steps, -1.0);
    Index moved = 0;
    for (Index i = 0; i < steps.rows(); ++i) {
      if (steps.row(i).norm() > 1e-12) steps.row(moved++) = steps.row(i);
    }
    steps.conservativeResize(moved, used_);
    orthonormalise(steps, best);

    const Index kept = best.rows() + moved;
    Matrix mix(kept, used_);
    mix << best, steps;
    Matrix mixed(kept, space_.cols());
    for (Array<double>* rows : {&space_, &images_}) {
      multiply(mix, rows->matrix().topRows(used_), mixed);
      rows->matrix().topRows(kept) = mixed;
    }
    used_ = kept;
    project_afresh();
  }

  void project_afresh() {
    auto corner = projected_.topLeftCorner(used_, used_);
    multiply(images_.matrix().topRows(used_), space_.matrix().topRows(used_).transpose(), corner);
    corner = ((corner + corner.transpose()) / 2).eval();
  }

  const SymmetricOperator& apply_;
  const Index count_;
  Array<double> space_, images_;  // orthonormal rows, and the matrix times each
  Matrix projected_;
  Index used_ = 0;
  std::mt19937_64 random_;
};

Eigenpairs with_fixed_signs(Eigenpairs pairs) {
  for (Index i = 0; i < pairs.vectors.rows(); ++i) {
    fix_sign(pairs.vectors.row(i), pairs.vectors.cols());
  }
  return pairs;
}

Eigenpairs no_eigenpairs(Index size) { return {Array<double>({0}), Array<double>({0, size})}; }

}  // namespace

Eigenpairs leading_eigenpairs(Eigen::Map<const Matrix> matrix, Index count, double tolerance) {
  const Index size = matrix.rows();
  if (count == 0) return no_eigenpairs(size);
  if (size >= 40 + 10 * count) {
    if (auto pairs = certified_lanczos(matrix, count, tolerance))
      return with_fixed_signs(std::move(*pairs));
  }
  // The search starts only if the dense route's cost buys it enough rounds, and hands over once it
  // has spent as much. Costs are in nanoseconds, as measured; only their ratio matters.
  constexpr Index kLeastRounds = 16;
  const auto n = static_cast<double>(size), b = static_cast<double>(BlockSearch::block_for(count));
  const auto rounds = static_cast<Index>((n * n * n / 20) / (b * n * n / 25 + 3 * b * b * n + 1e4));
  if (rounds >= kLeastRounds) {
    const SymmetricOperator apply = [&](auto vectors, auto images) {
      multiply(vectors, matrix, images);
    };
    if (auto pairs = BlockSearch(apply, size, count).run({}, tolerance, rounds)) {
      return with_fixed_signs(std::move(*pairs));
    }
  }
  return with_fixed_signs(dense_eigenpairs(matrix, count));
}

Eigenpairs leading_eigenpairs(const SymmetricOperator& apply, Index size, Index count,
                              double tolerance, const Array<double>& guesses) {
  if (count == 0) return no_eigenpairs(size);
  if (size <= 2 * BlockSearch::capacity_for(count)) {
    const Matrix identity = Matrix::Identity(size, size);
    Matrix matrix(size, size);
    apply({identity.data(), size, size}, {matrix.data(), size, size});
    return leading_eigenpairs(Matrix((matrix + matrix.transpose()) / 2), count, tolerance);
  }
  constexpr Index kMostRounds = 2000;
  auto pairs = BlockSearch(apply, size, count).run(guesses, tolerance, kMostRounds);
  if (!pairs) throw std::runtime_error("the leading eigenvectors did not converge");
  return with_fixed_signs(std::move(*pairs));
}

void fix_sign(double* vector, Index size) {
  Eigen::Map<Eigen::VectorXd> entries(vector, size);
  const double nearly_largest = (1 - 1e-6) * entries.cwiseAbs().maxCoeff();
  const double* decider = std::find_if(
      vector, vector + size - 1, [&](double entry) { return std::abs(entry) >= nearly_largest; });
  if (*decider < 0) entries = -entries;
}

}  // namespace viewfold
