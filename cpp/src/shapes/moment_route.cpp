// Few landmarks: C is formed from the shapes' second moment S, with no Kronecker product (eq. 29):
//   C[i, a, j, b] = sum over p and q of Y[a, p, b, q] S[i, p, j, q].
#include "shapes/projected_moment.hpp"
#include "support/parallel.hpp"
#include "support/product.hpp"

namespace viewfold {
namespace {

using Matrix = RowMatrix<double>;

/// `offset` (landmarks, dims) has its outer product taken off S first.
template <int image_dims, int dims>
void project_blocks(const ShapeSums& sums, const Matrix& moments, const Array<double>& offset,
                    Array<double>& projected) {
  using Block = Eigen::Matrix<double, dims, dims, Eigen::RowMajor>;
  using Point = Eigen::Map<const Eigen::Matrix<double, dims, 1>>;
  Block weights[image_dims][image_dims];
  for (int a = 0; a < image_dims; ++a) {
    for (int b = 0; b < image_dims; ++b) {
      weights[a][b] =
          moments.block<dims, dims>(a * dims, b * dims) / static_cast<double>(sums.count);
    }
  }
  const Index landmarks = sums.shapes.rows();
  const auto products = sums.products.matrix();
  auto out = projected.matrix();
  parallel_chunks(landmarks, grain_for(100 * landmarks), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      for (Index j = 0; j < landmarks; ++j) {
        Block block = products.block<dims, dims>(i * dims, j * dims);
        if (!offset.empty()) block -= Point(offset.row(i)) * Point(sums.shapes.row(j)).transpose();
        for (int a = 0; a < image_dims; ++a) {
          for (int b = 0; b < image_dims; ++b) {
            out(i * image_dims + a, j * image_dims + b) = weights[a][b].cwiseProduct(block).sum();
          }
        }
      }
    }
  });
}

Array<double> project(const ShapeSums& sums, const Cameras& cameras, const Array<double>& offset) {
  const Index size = sums.shapes.rows() * cameras.image_dims;
  Array<double> projected({size, size});
  const auto blocks = cameras.dims == 2
                          ? (cameras.image_dims == 1 ? project_blocks<1, 2> : project_blocks<2, 2>)
                      : cameras.image_dims == 1 ? project_blocks<1, 3>
                      : cameras.image_dims == 2 ? project_blocks<2, 3>
                                                : project_blocks<3, 3>;
  blocks(sums, cameras.moments, offset, projected);
  return projected;
}

class MomentRoute final : public ProjectedMoment {
 public:
  MomentRoute(std::shared_ptr<const ShapeSums> sums, Cameras cameras)
      : ProjectedMoment(std::move(cameras), sums->shapes.rows()),
        sums_(std::move(sums)),
        mean_(sums_->shapes),
        merged_(project(*sums_, cameras_.merged(), {})) {
    mean_.matrix() /= static_cast<double>(sums_->count);
    total_ = merged_.matrix().trace();
    rounding_ = sums_->rounding / static_cast<double>(sums_->count);
  }

  const Array<double>& mean() override { return mean_; }

  Eigenpairs landmark_pairs(Index count) override {
    const Eigenpairs pairs = leading_eigenpairs(merged_, std::min(count, landmarks_));
    return first_pairs(pairs, rank_of(pairs.values));
  }

  void set_residual(const Eigenpairs& removed, bool about_mean) override {
    residual_ = project(*sums_, cameras_, about_mean ? mean_ : Array<double>());
    // With Q = I - A^T A, Q C Q = C - A^T B - B^T A, where B = A C - (A C A^T) A / 2.
    const Index axes = cameras_.image_dims, count = removed.values.size() * axes;
    if (count == 0) return;
    Matrix stacked = Matrix::Zero(3 * count, residual_.rows());  // A, B and A again
    auto a = stacked.topRows(count), b = stacked.middleRows(count, count);
    for (Index row = 0; row < count; ++row) {
      for (Index i = 0; i < landmarks_; ++i) {
        a(row, i * axes + row % axes) = removed.vectors.row(row / axes)[i];
      }
    }
    multiply(a, residual_.matrix(), b);
    const Matrix within = b.lazyProduct(a.transpose()) / 2;
    b -= within.lazyProduct(a);
    stacked.bottomRows(count) = a;
    multiply_add(stacked.topRows(2 * count).transpose(), stacked.bottomRows(2 * count),
                 residual_.matrix(), -1.0);
  }

  Index residual_size() const override { return residual_.rows(); }
  Eigenpairs residual_pairs(Index count) override { return leading_eigenpairs(residual_, count); }
  Array<double> as_shapes(const Eigenpairs& pairs, Index count) override {
    return first_pairs(pairs, count).vectors;
  }

 private:
  const std::shared_ptr<const ShapeSums> sums_;
  Array<double> mean_, merged_, residual_;
};

}  // namespace

std::unique_ptr<ProjectedMoment> moment_route(std::shared_ptr<const ShapeSums> sums,
                                              Cameras cameras) {
  return std::make_unique<MomentRoute>(std::move(sums), std::move(cameras));
}

}  // namespace viewfold
