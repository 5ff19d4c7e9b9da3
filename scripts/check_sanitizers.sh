#!/usr/bin/env bash
# check_sanitizers.sh address: the C++ tests and the Python suite under AddressSanitizer and UBSan.
# check_sanitizers.sh thread: the C++ tests, the pool's among them, under ThreadSanitizer.
# Needs gcc, and a Python with viewfold's build and test requirements.
set -euo pipefail
cd "$(dirname "$0")/.."
kind=${1:?say address or thread}
build=$PWD/build/sanitize-$kind
case $kind in
  address) flags="-fsanitize=address,undefined -fno-sanitize-recover=all"; with_python=ON ;;
  thread) flags=-fsanitize=thread; with_python=OFF ;;
  *) echo "say address or thread" >&2; exit 2 ;;
esac

# No build type, so Eigen's assertions stay on.
cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_CXX_FLAGS="-O1 -g1 $flags" -DVIEWFOLD_TESTS=ON -DVIEWFOLD_PYTHON=$with_python \
  -DPython_EXECUTABLE="$(command -v python)" >/dev/null
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --output-on-failure
[ "$with_python" = ON ] || exit 0

rm -rf "$build/package"
cp -r python "$build/package"
cmake --install "$build" --component python --prefix "$build/package"
# Python is not instrumented, so the runtime must be loaded first; libstdc++ lets it see exceptions.
# The interpreter keeps memory until exit, which would read as leaks.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONPATH=$build/package \
  python -m pytest --capture=sys -m "not measures_memory" "${@:2}"
