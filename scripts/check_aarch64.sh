#!/usr/bin/env bash
# Cross-compiles the C++ library for 64-bit Arm and runs its tests under emulation.
# Needs Debian's g++-aarch64-linux-gnu, qemu-user and libeigen3-dev.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake -S . -B build/aarch64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DVIEWFOLD_TESTS=ON -DVIEWFOLD_WERROR=ON \
  "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu" >/dev/null
cmake --build build/aarch64 --parallel "$(nproc)"
ctest --test-dir build/aarch64 --output-on-failure
