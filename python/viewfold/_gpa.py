"""Generalised Procrustes analysis, and the calls that build on it."""

import warnings
from collections.abc import Iterable
from typing import Literal

from numpy.typing import ArrayLike

from viewfold import _core
from viewfold._alignment import Alignment
from viewfold._arrays import as_real


def gpa(
    shapes: ArrayLike,
    *,
    transform: Literal["similarity", "rigid", "affine"] = "similarity",
    space: Literal["data", "reference"] = "data",
    reflection: bool | None = None,
    weights: ArrayLike | None = None,
    names: Iterable[str] | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
) -> Alignment:
    """Find the mean of some shapes, and the transform that brings each onto it.

    Parameters
    ----------
    shapes : (n, landmarks, 2 or 3) array_like
        NaN or a mask in any coordinate marks a missing landmark.
    transform : {"similarity", "rigid", "affine"}
        A similarity gives the full Procrustes mean, of unit size. A rigid fit keeps sizes.
    space : {"data", "reference"}
        Whether an affine fit maps the reference onto each shape or each shape onto the reference.
        The other transforms do not depend on it.
    reflection : bool, optional
        Whether a shape may be mirrored. By default only affine fits mirror, since they cannot be
        kept from it; with False, an affine fit that would mirror a shape is an error.
    weights : (landmarks,) array_like, optional
        A weight of 2 counts a landmark twice. With 0 it is carried along without steering the fit.
    names : iterable of str, optional
        One for each landmark, kept in the result.
    tolerance : float, default 1e-10
        The iteration ends when the reference moves by less than this share of its size.
    max_iterations : int, default 2000

    Returns
    -------
    Alignment

    Raises
    ------
    ValueError
        With the shape's index, if one is collapsed, shows too few landmarks, shares too few with
        the others, or is flat in an affine fit.

    Warns
    -----
    RuntimeWarning
        If `max_iterations` ran out; the result's `converged` is then False.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> kite = np.array([[0, 2], [1, 0], [0, -1], [-1, 0]])
    >>> fit = vf.gpa([kite, 3 * kite @ [[0, 1], [-1, 0]] + 5])
    >>> np.allclose(fit.aligned, fit.reference)
    True
    """
    native = _core.gpa(
        as_real(shapes, "shapes"),
        transform,
        space,
        reflection,
        None if weights is None else as_real(weights, "weights"),
        [] if names is None else list(names),
        tolerance,
        max_iterations,
    )
    if not native.converged:
        message = f"gpa did not converge in {native.iterations} iterations; raise max_iterations"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return Alignment(native)
