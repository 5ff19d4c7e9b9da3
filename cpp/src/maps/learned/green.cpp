#include "maps/learned/green.hpp"

#include "support/parallel.hpp"
#include "support/progress.hpp"

namespace viewfold::learned {
namespace {

using BlockRow = Eigen::Matrix<double, 1, kSolveWidth>;

void centre_columns(Array<double>& block) {
  BlockRow mean = BlockRow::Zero();
  for (Index i = 0; i < block.rows(); ++i) mean += BlockRow::Map(block.row(i));
  mean /= static_cast<double>(block.rows());
  for (Index i = 0; i < block.rows(); ++i) BlockRow::Map(block.row(i)) -= mean;
}

}  // namespace

std::optional<Green> Green::of(const SparseMatrix& energy, double shift, Index most_entries) {
  std::optional<Cholesky> factor = Cholesky::of(energy, shift, most_entries);
  if (!factor) return std::nullopt;
  return Green(std::move(*factor));
}

void Green::apply(Array<double>& block) const {
  poll_progress();
  factor_.forward(block);
  factor_.backward(block);
  centre_columns(block);
}

std::vector<Array<double>> Green::covariances(const Stencils& points, Index rows, Index cols,
                                              Index least, Index most) const {
  std::vector<Array<double>> result;
  for (Index power = least; power <= most; ++power) result.emplace_back(Extents{rows, cols});
  const Index size = points.rows.cols();
  parallel_chunks(cols, kSolveWidth, [&](Index begin, Index end) {
    Array<double> block({factor_.size(), kSolveWidth}, 0);
    for (Index at = begin * size; at < end * size; ++at) {
      block.row(factor_.position(points.rows[at]))[at / size - begin] += points.weights[at];
    }
    centre_columns(block);
    for (Index power = 1; power <= most; ++power) {
      apply(block);
      for (Index i = 0; power >= least && i < rows; ++i) {
        BlockRow sum = BlockRow::Zero();
        for (Index at = i * size; at < (i + 1) * size; ++at) {
          sum += points.weights[at] * BlockRow::Map(block.row(factor_.position(points.rows[at])));
        }
        std::copy_n(sum.data(), end - begin, result[power - least].row(i) + begin);
      }
    }
  });
  return result;
}

void Green::add_function(const Stencils& points, const Array<double>& coefficients, Index power,
                         double factor, Array<double>& values) const {
  const Index size = points.rows.cols();
  parallel_chunks(values.cols(), kSolveWidth, [&](Index begin, Index end) {
    Array<double> block({factor_.size(), kSolveWidth}, 0);
    auto used = block.matrix().leftCols(end - begin);
    for (Index at = 0; at < coefficients.rows() * size; ++at) {
      used.row(factor_.position(points.rows[at])) +=
          points.weights[at] * coefficients.matrix().row(at / size).segment(begin, end - begin);
    }
    centre_columns(block);
    for (Index turn = 0; turn < power; ++turn) apply(block);
    for (Index i = 0; i < values.rows(); ++i) {
      values.matrix().row(i).segment(begin, end - begin) += factor * used.row(factor_.position(i));
    }
  });
}

}  // namespace viewfold::learned
