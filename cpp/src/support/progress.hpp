// The library's side of ProgressScope.
#pragma once

namespace viewfold {

/// Runs this thread's callback if it is due, and so may throw. Parallel loops call it between
/// tasks; a long serial loop calls it itself.
void poll_progress();

/// Names the current stage (a string literal) and the share of the whole call done, then polls.
void report_progress(const char* stage, double share);

}  // namespace viewfold
