#pragma once

#include <type_traits>

#include "viewfold/array.hpp"

namespace viewfold {

/// How many components to keep. An integer is a count. A floating-point number in (0, 1] is a share
/// of the variance, and keeps components of equal variance together. Either way, components past
/// the numerical rank of the data are left out.
class ComponentCount {
 public:
  ComponentCount() = default;
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  ComponentCount(Integer count) : is_share_(false), count_(static_cast<Index>(count)) {}
  ComponentCount(double share) : share_(share) {}

  bool is_share() const { return is_share_; }
  double share() const { return share_; }
  Index count() const { return count_; }

 private:
  bool is_share_ = true;
  double share_ = 0.99;
  Index count_ = 0;
};

}  // namespace viewfold
