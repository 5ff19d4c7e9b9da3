"""Turns what users pass into the arrays that the C++ library reads in place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]

_READ_IN_PLACE = (np.dtype(np.float64), np.dtype(np.float32))


def _as_array(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asanyarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def is_read_in_place(values: NDArray[Any]) -> bool:
    """Return whether the C++ library can read this array's memory as it is."""
    flags = values.flags
    return values.dtype in _READ_IN_PLACE and flags.c_contiguous and flags.aligned


def as_real(values: ArrayLike, name: str) -> Floats:
    """Return C-contiguous float32 or float64 values, copied only if need be.

    Masked entries become NaN. One-byte integers, as in images, and floats of up to four bytes
    become float32; everything else becomes float64.
    """
    if type(values) is np.ndarray and is_read_in_place(values):
        return values
    array = _as_array(values, name)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers; got the type {array.dtype}")
    is_narrow = array.dtype.itemsize <= (4 if array.dtype.kind == "f" else 1)
    try:
        array = array.astype(np.float32 if is_narrow else np.float64, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None
    return np.require(np.ma.filled(array, np.nan), requirements=["C", "A", "E"])


def as_indices(values: ArrayLike, name: str) -> Indices:
    """Return C-contiguous int64 values. Floats pass if they are whole, as read from text."""
    array = np.asarray(_as_array(values, name))
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must hold integers; got the type {array.dtype}")
    with np.errstate(invalid="ignore"):
        indices = array.astype(np.int64, order="C", copy=False)
    if indices is not array and (changed := indices != array).any():
        where = np.argwhere(changed)[0].tolist()
        raise ValueError(f"{name}{where} is {array[tuple(where)]}; it must be an integer index")
    return indices
