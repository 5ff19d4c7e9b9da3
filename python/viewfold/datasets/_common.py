"""What the generators share: rotations and the check of a count."""

import numpy as np
from numpy.typing import ArrayLike

from viewfold._arrays import Doubles


def turn(axis: str, angles: ArrayLike) -> Doubles:
    """Return right-handed rotations about "x", "y" or "z", of shape (..., 3, 3)."""
    fixed = "xyz".index(axis)
    i, j = (fixed + 1) % 3, (fixed + 2) % 3
    cos, sin = np.cos(angles), np.sin(angles)
    matrices = np.zeros((*np.shape(angles), 3, 3))
    matrices[..., fixed, fixed] = 1
    matrices[..., i, i] = matrices[..., j, j] = cos
    matrices[..., j, i], matrices[..., i, j] = sin, -sin
    return matrices


def require_count(count: int, name: str) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise ValueError(f"{name} must be a positive integer; got {count!r}")
