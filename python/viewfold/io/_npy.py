"""NumPy arrays."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from viewfold._arrays import as_real
from viewfold.io._reader import Content, Options


def read(path: Path, options: Options) -> Content:
    try:
        # A map never unpickles, and holds the header's shape to the size of the file.
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, TypeError, SyntaxError, TokenError) as error:
        raise ValueError(f"it is truncated, or is no .npy file of numbers: {error}") from None
    if array.ndim not in (2, 3) or array.shape[-1] not in (2, 3):
        raise ValueError(
            f"the array must be (n, landmarks, 2 or 3) or (landmarks, 2 or 3); got {array.shape}"
        )
    return Content(np.array(as_real(array, "the array"), dtype=np.float64, ndmin=3))
