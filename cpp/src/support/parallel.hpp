// Parallel loops. How work is cut depends on its size alone, never on the number of threads, so
// results are bit-identical for any number.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "viewfold/array.hpp"

namespace viewfold {

/// The thread pool's one entry point; use parallel_for.
void run_tasks(Index count, void (*task)(const void* context, Index i), const void* context);

/// Calls task(i) for each i in [0, count). If tasks throw, the exception of the lowest i is
/// rethrown. One task, a nested loop, or a loop started while the pool is busy runs on the caller.
template <class Task>
void parallel_for(Index count, const Task& task) {
  run_tasks(
      count, [](const void* context, Index i) { (*static_cast<const Task*>(context))(i); }, &task);
}

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

/// How many items of `operations` each make a task worth handing to another thread.
constexpr Index grain_for(Index operations) {
  constexpr Index kOperationsPerTask = 500'000;
  return ceil_div(kOperationsPerTask, std::max<Index>(operations, 1));
}

/// Calls task(begin, end) on consecutive ranges of `grain` items that cover [0, count).
template <class Task>
void parallel_chunks(Index count, Index grain, const Task& task) {
  parallel_for(ceil_div(count, grain),
               [&](Index chunk) { task(chunk * grain, std::min(count, (chunk + 1) * grain)); });
}

/// Folds part(begin, end) with add(total, part), in order, over at most `most_parts` even ranges
/// of about `grain` items or more.
template <class Part, class Add>
auto parallel_sum(Index count, Index grain, const Part& part, const Add& add,
                  Index most_parts = 64) {
  const Index parts = std::clamp<Index>(count / grain, 1, std::max<Index>(most_parts, 1));
  std::vector<std::optional<decltype(part(count, count))>> sums(parts);
  parallel_for(parts, [&](Index i) { sums[i] = part(count * i / parts, count * (i + 1) / parts); });
  auto total = std::move(*sums[0]);
  for (Index i = 1; i < parts; ++i) add(total, *sums[i]);
  return total;
}

}  // namespace viewfold
