#include "kernels/weighted_fit.hpp"

#include "kernels/tile.hpp"

namespace viewfold::kernels {
namespace {

using Doubles = Vec<double>;
constexpr Index kWidth = kLanes<double>;

/// The lower triangles of a vector's worth of systems. Row `size` is the right-hand side, and two
/// more rows are spare.
struct Triangles {
  double* data;
  Index size, step;

  VIEWFOLD_INLINE double* at(Index row, Index col) const {
    return data + (row * step + col) * kWidth;
  }
  VIEWFOLD_INLINE Triangles group(Index g) const { return {at(g * (size + 3), 0), size, step}; }
};

void start(const WeightedSystems& systems, const double* sides, Index count, Triangles matrix) {
  for (Index i = 0; i < systems.size; ++i) {
    for (Index j = 0; j < (i / kTileRows + 1) * kTileRows; ++j) store(matrix.at(i, j), Doubles{});
    store(matrix.at(i, i), broadcast(1 + systems.penalties[i]));
    for (Index lane = 0; lane < kWidth; ++lane) {
      matrix.at(systems.size, i)[lane] = lane < count ? sides[lane * systems.step + i] : 0;
    }
  }
}

/// A^T W A is the identity plus a term for each landmark whose weight is not 1.
void add_landmarks(const WeightedSystems& systems, Index first, const double* weights, Index count,
                   Triangles matrices, double* changes, double* terms) {
  const Index groups = (count + kWidth - 1) / kWidth, step = systems.step;
  const double* axes[kLandmarksAtOnce];
  Index used = 0;
  for (Index k = first; k < min(first + kLandmarksAtOnce, systems.landmarks); ++k) {
    bool is_changed = false;
    for (Index s = 0; s < groups * kWidth; ++s) {
      const double change = s < count ? weights[s * systems.landmarks + k] - 1 : 0;
      changes[used * kMostSystems + s] = change;
      is_changed |= change != 0;
    }
    if (is_changed) axes[used++] = systems.axes + 2 * k * step;
  }
  for (Index i = 0; used > 0 && i < systems.size; ++i) {
    const Index width = (i / kTileRows + 1) * kTileRows;
    for (Index k = 0; k < used; ++k) {
      const double *x = axes[k], *y = x + step;
      const double x_i = x[i], y_i = y[i];
      for (Index j = 0; j < width; j += kWidth) {
        store(terms + k * step + j, x_i * load(x + j) + y_i * load(y + j));
      }
    }
    for (Index g = 0; g < groups; g += kTileVectors) {
      with_count<kTileVectors>(groups - g, [&](auto vectors) {
        for (Index j = 0; j < width; j += kTileRows) {
          Tile<double, kTileRows, decltype(vectors)::value> tile;
          tile.add_product(terms + j, 1, step, changes + g * kWidth, kMostSystems, used);
          tile.for_each([&](int row, int column, Doubles sum) {
            double* entry = matrices.group(g + column / kWidth).at(i, j + row);
            store(entry, load(entry) + sum);
          });
        }
      });
    }
  }
}

/// L D L^T, column by column. The right-hand side, as one more row, becomes D^-1 L^-1 b.
void factorise(Triangles matrix) {
  constexpr double kLeastPivot = 1e-13;
  double* pivots = matrix.at(matrix.size + 1, 0);
  double* scaled = matrix.at(matrix.size + 2, 0);
  for (Index j = 0; j < matrix.size; ++j) {
    Doubles pivot = load(matrix.at(j, j));
    for (Index k = 0; k < j; ++k) {
      const Doubles entry = load(matrix.at(j, k)), product = entry * load(pivots + k * kWidth);
      store(scaled + k * kWidth, product);
      pivot -= entry * product;
    }
    store(pivots + j * kWidth, pivot);
    const Doubles inverse = pivot > kLeastPivot ? 1 / pivot : broadcast(__builtin_nan(""));
    for (Index i = j + 1; i <= matrix.size; i += 6) {
      with_count<6>(matrix.size + 1 - i, [&](auto height) {
        constexpr int rows = decltype(height)::value;
        Doubles sums[rows];
        VIEWFOLD_UNROLL
        for (int r = 0; r < rows; ++r) sums[r] = load(matrix.at(i + r, j));
        for (Index k = 0; k < j; ++k) {
          const Doubles factor = load(scaled + k * kWidth);
          VIEWFOLD_UNROLL
          for (int r = 0; r < rows; ++r) sums[r] -= factor * load(matrix.at(i + r, k));
        }
        VIEWFOLD_UNROLL
        for (int r = 0; r < rows; ++r) store(matrix.at(i + r, j), sums[r] * inverse);
      });
    }
  }
}

void substitute_back(Triangles matrix, Index count, double* sides, Index step) {
  for (Index i = matrix.size - 1; i >= 0; --i) {
    const Doubles solution = load(matrix.at(matrix.size, i));
    for (Index j = 0; j < i; ++j) {
      double* side = matrix.at(matrix.size, j);
      store(side, load(side) - solution * load(matrix.at(i, j)));
    }
    for (Index lane = 0; lane < min(count, kWidth); ++lane) {
      sides[lane * step + i] = matrix.at(matrix.size, i)[lane];
    }
  }
}

}  // namespace

template <Isa isa>
void WeightedFit<isa>::solve(WeightedSystems systems, const double* weights, Index count,
                             double* sides, double* scratch) {
  const Index step = systems.step;
  double* changes = scratch;
  double* terms = changes + kLandmarksAtOnce * kMostSystems;
  // The odd step spreads a column over the sets of the cache.
  const Triangles matrices{terms + kLandmarksAtOnce * step, systems.size, step + 1};
  for (Index s = 0; s < count; s += kWidth) {
    start(systems, sides + s * step, count - s, matrices.group(s / kWidth));
  }
  for (Index k = 0; k < systems.landmarks; k += kLandmarksAtOnce) {
    add_landmarks(systems, k, weights, count, matrices, changes, terms);
  }
  for (Index s = 0; s < count; s += kWidth) {
    factorise(matrices.group(s / kWidth));
    substitute_back(matrices.group(s / kWidth), count - s, sides + s * step, step);
  }
}

template struct WeightedFit<kIsa>;

}  // namespace viewfold::kernels
