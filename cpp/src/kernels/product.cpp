#include "kernels/product.hpp"

#include <Eigen/Core>

#include "kernels/simd.hpp"

namespace viewfold::kernels {
namespace {

template <class T, int order>
using View =
    Eigen::Map<std::conditional_t<std::is_const_v<T>,
                                  const Eigen::Matrix<std::remove_const_t<T>, -1, -1, order>,
                                  Eigen::Matrix<std::remove_const_t<T>, -1, -1, order>>,
               0, Eigen::OuterStride<>>;

template <int order, class T>
View<T, order> view(Strided<T> m) {
  return {m.data, m.rows, m.cols,
          Eigen::OuterStride<>(order == Eigen::RowMajor ? m.row_step : m.col_step)};
}

template <class T, class Function>
void with_view(Strided<T> m, Function function) {
  m.col_step == 1 ? function(view<Eigen::RowMajor>(m)) : function(view<Eigen::ColMajor>(m));
}

}  // namespace

template <Isa isa, class T>
void Product<isa, T>::add(Strided<const T> a, Strided<const T> b, T factor, Strided<T> out) {
  auto result = view<Eigen::RowMajor>(out);
  with_view(a, [&](auto left) {
    with_view(b, [&](auto right) { result.noalias() += factor * left * right; });
  });
}

template struct Product<kIsa, float>;
template struct Product<kIsa, double>;

}  // namespace viewfold::kernels
