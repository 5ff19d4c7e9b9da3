#!/usr/bin/env bash
# Runs the thread pool's tests under ThreadSanitizer. Needs Eigen where pkg-config finds it.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p build
"${CXX:-c++}" -std=c++17 -O1 -g -fsanitize=thread -pthread -Icpp/include -Icpp/src \
  $(pkg-config --cflags eigen3) cpp/src/support/{array,checks,progress,thread_pool}.cpp \
  cpp/tests/{main,test_pool}.cpp -o build/thread_pool_tests
# Older runtimes cannot start under the wide address randomisation of newer kernels.
setarch --addr-no-randomize build/thread_pool_tests
