// 2x2 and 3x3 matrices, one to a lane, so that a vector's worth of small problems is solved at
// once. No lane's result depends on its neighbours.
#pragma once

#include "kernels/interleaved.hpp"

namespace viewfold::kernels {
inline namespace VIEWFOLD_ISA {

#define VIEWFOLD_EACH(index, count) VIEWFOLD_UNROLL for (int index = 0; index < (count); ++index)

VIEWFOLD_INLINE Doubles root(Doubles values) {
  double lanes[kWidth];
  store(lanes, values);
  for (double& lane : lanes) lane = __builtin_sqrt(lane);
  return load(lanes);
}

/// 1 / value where it exceeds `least`, and otherwise zero.
VIEWFOLD_INLINE Doubles reciprocal(Doubles values, Doubles least = Doubles{}) {
  return values > least ? 1 / values : Doubles{};
}

template <int d>
struct LaneVector {
  Doubles at[d];

  VIEWFOLD_INLINE Doubles& operator[](int i) { return at[i]; }
  VIEWFOLD_INLINE const Doubles& operator[](int i) const { return at[i]; }

  friend VIEWFOLD_INLINE LaneVector operator*(Doubles factor, LaneVector v) {
    VIEWFOLD_EACH(i, d) v[i] *= factor;
    return v;
  }
  friend VIEWFOLD_INLINE LaneVector operator+(LaneVector a, const LaneVector& b) {
    VIEWFOLD_EACH(i, d) a[i] += b[i];
    return a;
  }
  friend VIEWFOLD_INLINE LaneVector operator-(LaneVector a, const LaneVector& b) {
    VIEWFOLD_EACH(i, d) a[i] -= b[i];
    return a;
  }
  friend VIEWFOLD_INLINE Doubles inner(const LaneVector& a, const LaneVector& b) {
    Doubles sum = a[0] * b[0];
    VIEWFOLD_EACH(i, d - 1) sum += a[i + 1] * b[i + 1];
    return sum;
  }
};

template <class Mask, int d>
VIEWFOLD_INLINE LaneVector<d> where(Mask mask, LaneVector<d> a, const LaneVector<d>& b) {
  VIEWFOLD_EACH(i, d) a[i] = mask ? a[i] : b[i];
  return a;
}

VIEWFOLD_INLINE LaneVector<3> cross(const LaneVector<3>& a, const LaneVector<3>& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

template <int d>
struct LaneMatrix {
  LaneVector<d> rows[d];

  VIEWFOLD_INLINE LaneVector<d>& operator[](int i) { return rows[i]; }
  VIEWFOLD_INLINE const LaneVector<d>& operator[](int i) const { return rows[i]; }

  static VIEWFOLD_INLINE LaneMatrix identity() {
    LaneMatrix m{};
    VIEWFOLD_EACH(i, d) m[i][i] += 1;
    return m;
  }
  VIEWFOLD_INLINE LaneMatrix transposed() const {
    LaneMatrix m;
    VIEWFOLD_EACH(i, d) VIEWFOLD_EACH(j, d) m[i][j] = rows[j][i];
    return m;
  }
  VIEWFOLD_INLINE Doubles trace() const {
    Doubles sum{};
    VIEWFOLD_EACH(i, d) sum += rows[i][i];
    return sum;
  }
  /// The transposed inverse times the determinant.
  VIEWFOLD_INLINE LaneMatrix cofactors() const {
    if constexpr (d == 2) {
      return {{{{rows[1][1], -rows[1][0]}}, {{-rows[0][1], rows[0][0]}}}};
    } else {
      return {{cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])}};
    }
  }
  VIEWFOLD_INLINE Doubles determinant() const { return inner(rows[0], cofactors()[0]); }

  friend VIEWFOLD_INLINE LaneMatrix operator*(Doubles factor, LaneMatrix m) {
    VIEWFOLD_EACH(i, d) m[i] = factor * m[i];
    return m;
  }
  friend VIEWFOLD_INLINE LaneVector<d> operator*(const LaneMatrix& m, const LaneVector<d>& v) {
    LaneVector<d> image;
    VIEWFOLD_EACH(i, d) image[i] = inner(m[i], v);
    return image;
  }
  friend VIEWFOLD_INLINE Doubles inner(const LaneMatrix& a, const LaneMatrix& b) {
    Doubles sum{};
    VIEWFOLD_EACH(i, d) sum += inner(a[i], b[i]);
    return sum;
  }
};

/// a * b^T
template <int d>
VIEWFOLD_INLINE LaneMatrix<d> times_transposed(const LaneMatrix<d>& a, const LaneMatrix<d>& b) {
  LaneMatrix<d> product;
  VIEWFOLD_EACH(i, d) product[i] = b * a[i];
  return product;
}

template <int d>
VIEWFOLD_INLINE LaneMatrix<d> unit_norm(const LaneMatrix<d>& m) {
  return reciprocal(root(inner(m, m))) * m;
}

/// Sets x to b * s^-1 for a positive semi-definite s, by L D L^T. Directions in which s vanishes
/// are left out, and the result is zero in the lanes that have one.
template <int d>
VIEWFOLD_INLINE Doubles divide(const LaneMatrix<d>& b, LaneMatrix<d> s, LaneMatrix<d>& x) {
  constexpr double kLeastPivot = 1e-12;
  const Doubles least = kLeastPivot * s.trace();
  Doubles is_regular = broadcast(1.0);
  LaneMatrix<d> columns = b.transposed(), lower{};
  VIEWFOLD_EACH(k, d) {
    const Doubles inverse = reciprocal(s[k][k], least);
    is_regular = inverse > 0 ? is_regular : Doubles{};
    for (int i = k + 1; i < d; ++i) {
      lower[i][k] = s[i][k] * inverse;
      s[i] = s[i] - lower[i][k] * s[k];
      columns[i] = columns[i] - lower[i][k] * columns[k];
    }
    columns[k] = inverse * columns[k];
  }
  for (int k = d - 2; k >= 0; --k) {
    for (int i = k + 1; i < d; ++i) columns[k] = columns[k] - lower[i][k] * columns[i];
  }
  x = columns.transposed();
  return is_regular;
}

}  // namespace VIEWFOLD_ISA
}  // namespace viewfold::kernels
