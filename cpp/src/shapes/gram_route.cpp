// Many landmarks: C is the second moment of n * m flat shapes, each 3-D shape under each of m <= 6
// virtual views. Its eigenvectors are mixtures z of those, found from their Gram matrix. That is
// applied as an operator: spread z over the rows of X, multiply by X X^T, and gather it again.
#include <cmath>
#include <utility>

#include "shapes/projected_moment.hpp"
#include "support/parallel.hpp"
#include "support/product.hpp"

namespace viewfold {
namespace {

using Matrix = RowMatrix<double>;
using MatrixMap = Eigen::Map<Matrix>;
using ConstMap = Eigen::Map<const Matrix>;

/// Virtual views, scaled for a mean over the shapes.
class Mixer {
 public:
  Mixer(const Cameras& cameras, Index shapes)
      : views_(cameras.virtual_views() / std::sqrt(static_cast<double>(shapes))),
        shapes_(shapes),
        axes_(cameras.image_dims),
        dims_(cameras.dims) {}

  Index axes() const { return axes_; }
  Index size() const { return shapes_ * views_.rows(); }

  /// For each mixture and axis of the image, a row of weights for the rows of X.
  Matrix spread(ConstMap mixtures) const {
    Matrix weights = Matrix::Zero(mixtures.rows() * axes_, shapes_ * dims_);
    each_term(mixtures.rows(), [&](Index row, Index part, Index weight_row, Index p, double entry) {
      weights.row(weight_row)(Eigen::seqN(p, shapes_, dims_)) +=
          entry * mixtures.row(row).segment(part, shapes_);
    });
    return weights;
  }

  /// Adds the transpose of `spread`, applied to `weights`.
  void gather(const Matrix& weights, MatrixMap mixtures) const {
    each_term(mixtures.rows(), [&](Index row, Index part, Index weight_row, Index p, double entry) {
      mixtures.row(row).segment(part, shapes_) +=
          entry * weights.row(weight_row)(Eigen::seqN(p, shapes_, dims_));
    });
  }

 private:
  template <class Term>
  void each_term(Index rows, const Term& term) const {
    parallel_chunks(rows, grain_for(16 * shapes_ * views_.size()), [&](Index begin, Index end) {
      for (Index row = begin; row < end; ++row) {
        for (Index view = 0; view < views_.rows(); ++view) {
          for (Index j = 0; j < views_.cols(); ++j) {
            term(row, view * shapes_, row * axes_ + j / dims_, j % dims_, views_(view, j));
          }
        }
      }
    });
  }

  Matrix views_;
  Index shapes_, axes_, dims_;
};

class GramRoute final : public ProjectedMoment {
 public:
  GramRoute(const ArrayView& shapes, std::string_view name, Cameras cameras, Index components,
            RowLayout layout)
      : ProjectedMoment(std::move(cameras), shapes.shape(1)),
        rows_(shapes, name, layout),
        mixer_(layout == RowLayout::whole_shapes ? Cameras::identity(1) : cameras_, rows_.count()) {
    const auto count = static_cast<double>(rows_.count());
    total_ = cameras_.merged().moments.cwiseProduct(rows_.scatter()).sum() / count;
    rounding_ = rows_.rounding() / count;
    rows_.expect(components);
  }

  const Array<double>& mean() override {
    if (mean_.empty()) combine_with_mean(Matrix(0, rows_.size()));
    return mean_;
  }

  Eigenpairs landmark_pairs(Index count) override {
    const Mixer merged(cameras_.merged(), rows_.count());
    along_.resize(0, rows_.size());
    about_mean_ = false;
    Eigenpairs pairs = solve(merged, std::min(count, merged.size()), 0);
    pairs = first_pairs(pairs, rank_of(pairs.values));
    const Index found = pairs.values.size();
    landmark_weights_ = pairs.values.matrix().col(0).cwiseSqrt().cwiseInverse().asDiagonal() *
                        merged.spread(std::as_const(pairs.vectors).matrix());
    pairs.vectors = Array<double>({found, landmarks_});
    pairs.vectors.matrix() = combine_with_mean(landmark_weights_).leftCols(found).transpose();
    return pairs;
  }

  void set_residual(const Eigenpairs& removed, bool about_mean) override {
    if (removed.values.empty()) {
      along_.resize(0, rows_.size());
    } else if (along_.rows() == 0) {
      along_ = rows_.times_gram(landmark_weights_);
    }
    about_mean_ = about_mean;
  }

  Index residual_size() const override { return mixer_.size(); }

  Eigenpairs residual_pairs(Index count) override {
    // The residual is a difference, with errors of the order of C's own rounding. A shift moves no
    // eigenvector, and keeps the search from asking for more accuracy than that.
    rows_.expect(count);
    return solve(mixer_, count, total_ / 16);
  }

  Array<double> as_shapes(const Eigenpairs& pairs, Index count) override {
    const Index axes = mixer_.axes();
    Array<double> shapes({count, rows_.landmarks() * axes});
    if (count == 0) return shapes;
    Matrix weights = mixer_.spread({pairs.vectors.data(), count, mixer_.size()});
    if (about_mean_) remove_mean(weights);
    const Matrix combined = rows_.combine(weights);
    parallel_chunks(rows_.landmarks(), 1024, [&](Index begin, Index end) {
      for (Index j = 0; j < count; ++j) {
        for (Index i = begin; i < end; ++i) {
          for (Index a = 0; a < axes; ++a) shapes.row(j)[i * axes + a] = combined(i, j * axes + a);
        }
      }
    });
    return shapes;
  }

 private:
  Eigenpairs solve(const Mixer& mixer, Index count, double shift) {
    const SymmetricOperator apply = [&](ConstMap mixtures, MatrixMap images) {
      Matrix weights = mixer.spread(mixtures);
      if (about_mean_) remove_mean(weights);
      Matrix product = rows_.times_gram(weights), overlap(weights.rows(), along_.rows());
      multiply(weights, along_.transpose(), overlap);
      multiply_add(overlap, along_, product, -1.0);
      if (about_mean_) remove_mean(product);
      images = shift * mixtures;
      mixer.gather(product, images);
    };
    // Forming a small matrix costs less than the rounds of a search.
    const Index size = mixer.size();
    if (rows_.has_gram() && size <= std::min<Index>(64 + 16 * count, 720)) {
      const Matrix identity = Matrix::Identity(size, size);
      Matrix formed(size, size);
      apply({identity.data(), size, size}, {formed.data(), size, size});
      formed.diagonal().array() -= shift;
      return leading_eigenpairs(Matrix((formed + formed.transpose()) / 2), count);
    }
    Eigenpairs pairs = leading_eigenpairs(apply, size, count);
    pairs.values.matrix().array() -= shift;
    return pairs;
  }

  void remove_mean(Matrix& weights) const {
    for (Index row = 0; row < weights.rows(); ++row) {
      MatrixMap by_shape(&weights(row, 0), rows_.count(), rows_.dims());
      by_shape.rowwise() -= by_shape.colwise().mean().eval();
    }
  }

  /// The mean shape is a few more combinations, and so shares their pass over the shapes.
  Matrix combine_with_mean(const Matrix& weights) {
    const Index dims = rows_.dims();
    Matrix all(weights.rows() + dims, rows_.size());
    all.topRows(weights.rows()) = weights;
    all.bottomRows(dims) = Matrix::Identity(dims, dims).replicate(1, rows_.count()) /
                           static_cast<double>(rows_.count());
    Matrix combined = rows_.combine(all);
    mean_ = Array<double>({landmarks_, cameras_.dims});
    MatrixMap(mean_.data(), rows_.landmarks(), dims) = combined.rightCols(dims);
    return combined;
  }

  ShapeRows rows_;
  const Mixer mixer_;
  Array<double> mean_;
  Matrix landmark_weights_;  // times X, the latest landmark_pairs U
  Matrix along_;             // U X^T, for the U that the residual lacks
  bool about_mean_ = false;
};

}  // namespace

std::unique_ptr<ProjectedMoment> gram_route(const ArrayView& shapes, std::string_view name,
                                            Cameras cameras, Index components, RowLayout layout) {
  return std::make_unique<GramRoute>(shapes, name, std::move(cameras), components, layout);
}

}  // namespace viewfold
