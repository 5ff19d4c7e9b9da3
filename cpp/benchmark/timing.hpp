#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

/// The median time of as many runs as fit in `budget` seconds, after one to warm up.
inline double seconds(const std::function<void()>& call, double budget) {
  const auto time = [&](int batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const int batch = std::max(1, static_cast<int>(2e-4 / time(1)));
  std::vector<double> times;
  while (times.size() < 3 || budget > 0) budget -= times.emplace_back(time(batch));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / batch;
}
