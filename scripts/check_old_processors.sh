#!/usr/bin/env bash
# Runs the installed viewfold on emulated processors without AVX and without AVX-512, where a wider
# instruction that leaked into shared code is a crash. Needs qemu-user, and NumPy and pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$(python -c 'import sys; print(sys.executable)')
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE VIEWFOLD_ISA  # each would overrule the processor

for pair in Nehalem:baseline Haswell:avx2; do
  emulated() { qemu-x86_64 -cpu "${pair%:*}",check=off "$python" "$@"; }
  echo "== ${pair%:*}"
  emulated -c "import viewfold; assert viewfold.instruction_set() == '${pair#*:}'"
  emulated -m pytest --quiet tests/test_every_call.py
done
