// Threads, instruction sets and progress. The number of threads never changes a result.
#pragma once

#include <functional>
#include <string_view>

namespace viewfold {

/// Sets how many threads one call may use, at most 1024. Zero restores the default: the first
/// number in OMP_NUM_THREADS, capped by the processors that this process may run on.
void set_num_threads(int count);
int get_num_threads();

/// "baseline", "avx2" or "avx512": the best that the processor has, unless the environment
/// variable VIEWFOLD_ISA names a lower one.
std::string_view instruction_set();

/// While it lives, long calls made on this thread invoke `callback` on this thread about twenty
/// times a second, with the current stage and the share of the work done. An exception that the
/// callback throws cancels the call and reaches its caller.
class ProgressScope {
 public:
  using Callback = std::function<void(std::string_view stage, double share)>;

  explicit ProgressScope(Callback callback);
  ~ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;

 private:
  friend void poll_progress();
  friend void report_progress(const char* stage, double share);

  Callback callback_;
  ProgressScope* outer_;
  const char* stage_ = "";
  double share_ = 0;
  double due_ = 0;
};

}  // namespace viewfold
