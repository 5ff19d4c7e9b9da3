#include <atomic>
#include <chrono>
#include <set>
#include <thread>

#include "check.hpp"
#include "support/parallel.hpp"
#include "viewfold/runtime.hpp"

namespace viewfold::tests {
namespace {

double harmonic_sum(Index count) {
  return parallel_sum(
      count, 10,
      [](Index begin, Index end) {
        double sum = 0;
        for (Index i = begin; i < end; ++i) sum += 1 / static_cast<double>(i + 1);
        return sum;
      },
      [](double& total, double part) { total += part; });
}

TEST(pool_runs_each_task_once_even_when_nested) {
  for (const int threads : {1, 2, 5}) {
    set_num_threads(threads);
    for (int repeat = 0; repeat < 50; ++repeat) {
      std::vector<int> visits(70);
      parallel_for(10, [&](Index i) { parallel_for(7, [&](Index j) { ++visits[7 * i + j]; }); });
      CHECK(visits == std::vector<int>(70, 1));
    }
  }
}

TEST(pool_uses_as_many_threads_as_asked) {
  for (const int threads : {4, 2, 1}) {
    set_num_threads(threads);
    std::vector<std::thread::id> ids(24);
    std::atomic<int> started{0};
    parallel_for(24, [&](Index i) {
      ids[i] = std::this_thread::get_id();
      for (++started; started < threads;) std::this_thread::yield();
    });
    CHECK(static_cast<int>(std::set(ids.begin(), ids.end()).size()) == threads);
  }
}

TEST(pool_gives_the_same_bits_to_concurrent_callers) {
  set_num_threads(1);
  const double expected = harmonic_sum(5000);
  set_num_threads(3);
  std::atomic<int> mismatches{0};
  std::vector<std::thread> callers;
  for (int i = 0; i < 4; ++i) {
    callers.emplace_back([&] {
      for (int repeat = 0; repeat < 100; ++repeat) mismatches += harmonic_sum(5000) != expected;
    });
  }
  for (auto& caller : callers) caller.join();
  CHECK(mismatches == 0);
}

TEST(pool_rethrows_the_lowest_failure) {
  set_num_threads(4);
  const auto fail_from_40 = [](Index i) {
    if (i >= 40) throw std::runtime_error("task " + std::to_string(i));
  };
  for (int repeat = 0; repeat < 100; ++repeat) {
    CHECK(throws<std::runtime_error>([&] { parallel_for(100, fail_from_40); }, "task 40"));
  }
}

TEST(pool_stops_when_the_progress_callback_throws) {
  set_num_threads(2);
  std::atomic<int> done{0};
  const auto slow_task = [&](Index) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    ++done;
  };
  const ProgressScope scope([](std::string_view, double) { throw std::runtime_error("stop"); });
  CHECK(throws<std::runtime_error>([&] { parallel_for(10'000, slow_task); }, "stop"));
  CHECK(done < 10'000);
}

}  // namespace
}  // namespace viewfold::tests
