#!/usr/bin/env bash
# Runs the C++ tests and the Python suite under AddressSanitizer and UBSan. Arguments go to pytest.
# Needs gcc, and a Python with viewfold's build and test requirements.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build/sanitizers

# No build type, so Eigen's assertions stay on.
cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all" \
  -DVIEWFOLD_TESTS=ON -DVIEWFOLD_PYTHON=ON -DPython_EXECUTABLE="$(command -v python)" >/dev/null
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --output-on-failure

rm -rf "$build/package"
cp -r python "$build/package"
cmake --install "$build" --component python --prefix "$build/package"
# Python is not instrumented, so the runtime must be loaded first; libstdc++ lets it see exceptions.
# The interpreter keeps memory until exit, which would read as leaks. ezc3d hands NumPy memory from
# new[], which NumPy frees; the C++ tests above keep both checks.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:allocator_may_return_null=1 \
  PYTHONPATH=$build/package \
  python -m pytest --capture=sys -m "not measures_memory" "$@"
