#pragma once

#include <atomic>
#include <memory>

namespace viewfold {

/// A value that is built on first use. Threads that race may each build it, and one copy is kept:
/// with no lock to hold, neither a fork nor a cancelled call can leave it stuck.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(Lazy&& other) noexcept : value_(other.value_.exchange(nullptr)) {}
  ~Lazy() { delete value_.load(); }

  template <class Build>
  const T& get(const Build& build) const {
    T* existing = value_;
    if (existing != nullptr) return *existing;
    auto fresh = std::make_unique<T>(build());
    return value_.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
  }

 private:
  mutable std::atomic<T*> value_{nullptr};
};

}  // namespace viewfold
