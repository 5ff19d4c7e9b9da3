"""Times viewfold beside tuned NumPy: python -m benchmarks.speed [--all] [pattern]."""

import os

# These pin OpenBLAS to an older processor's kernels on some machines, which would flatter us.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

from benchmarks.speed.report import main  # noqa: E402

main()
