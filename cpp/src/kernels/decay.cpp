#include "kernels/decay.hpp"

#include <Eigen/Core>

#include "kernels/simd.hpp"

namespace viewfold::kernels {

template <Isa isa>
void Decay<isa>::apply(const double* values, Index count, double rate, double* out) {
  // The floor keeps subnormal numbers, which are slow, out of later products.
  const auto decay = [rate](const double* from, double* to) {
    using Lanes = Eigen::Array<double, kLanes<double>, 1>;
    Lanes::Map(to) = (-rate * Lanes::Map(from)).max(-100.0).exp();
  };
  Index i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) decay(values + i, out + i);
  double tail[kLanes<double>] = {};
  for (Index j = i; j < count; ++j) tail[j - i] = values[j];
  decay(tail, tail);
  for (Index j = i; j < count; ++j) out[j] = tail[j - i];
}

template struct Decay<kIsa>;

}  // namespace viewfold::kernels
