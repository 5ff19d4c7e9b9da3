#!/usr/bin/env bash
# Builds the library by plain CMake, runs its tests and installs it. Then builds cpp/example against
# it, with default and with this processor's vector flags, and compares its output with Python's.
# With --subdirectory, it also builds the example through add_subdirectory.
# Needs Eigen where CMake finds it, and viewfold in Python.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build/embedding
jobs=$(getconf _NPROCESSORS_ONLN)

cmake -S . -B "$build/library" -DVIEWFOLD_TESTS=ON -DVIEWFOLD_BENCHMARKS=ON \
  -DVIEWFOLD_WERROR=ON >/dev/null
cmake --build "$build/library" --parallel "$jobs" >/dev/null
ctest --test-dir "$build/library" --output-on-failure
cmake --install "$build/library" --prefix "$build/prefix" >/dev/null

try_example() {
  cmake -S cpp/example -B "$build/$1" -DCMAKE_BUILD_TYPE=Release "${@:2}" >/dev/null
  cmake --build "$build/$1" --parallel "$jobs" >/dev/null
  python cpp/example/compare.py "$build/$1/example"
}
try_example default -DCMAKE_PREFIX_PATH="$build/prefix"
try_example native -DCMAKE_PREFIX_PATH="$build/prefix" -DCMAKE_CXX_FLAGS="-march=native -w"
if [ "${1:-}" = --subdirectory ]; then try_example subdirectory -DVIEWFOLD_SOURCE="$PWD"; fi
