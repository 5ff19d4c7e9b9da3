"""Shapes and images as the tables that scikit-learn works on."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from viewfold._arrays import Floats, as_array, as_real

FLOATS = [np.float64, np.float32]


def as_table(estimator: Any, X: Any, *, reset: bool) -> tuple[Floats, tuple[int, ...]]:
    """Return X, checked and with one row a sample, and the shape that each sample had."""
    if len(getattr(X, "shape", ())) != 2:
        X = as_array(X, "X")
    shape = tuple(X.shape[1:])
    if len(shape) > 1 or isinstance(X, np.ma.MaskedArray):
        X = as_real(X, "X").reshape(X.shape[0], int(np.prod(shape)))
    allows_nan = estimator.__sklearn_tags__().input_tags.allow_nan
    finite = "allow-nan" if allows_nan else True
    return validate_data(estimator, X, reset=reset, dtype=FLOATS, ensure_all_finite=finite), shape
