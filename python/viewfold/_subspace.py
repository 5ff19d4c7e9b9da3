"""Subspace Procrustes Analysis: 2-D models of 3-D shapes, for a whole viewing domain."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from viewfold import _core
from viewfold._shape_arguments import as_component_count, as_names
from viewfold._shape_model import ShapeModel
from viewfold._shape_moments import Shapes3D, as_training
from viewfold._views import Views, native_views


def _arguments(
    shapes: Shapes3D, views: Views, n_components: float | None, names: Iterable[str] | None
) -> tuple[Any, _core.Views, float | None, list[str]]:
    # The shapes come last, so that a slip in another argument does not use up a stream.
    domain, count = native_views(views, "views"), as_component_count(n_components)
    listed = as_names(names, shapes)
    return as_training(shapes), domain, count, listed


def cspa(
    shapes: Shapes3D,
    views: Views,
    n_components: float | None = None,
    *,
    names: Iterable[str] | None = None,
) -> ShapeModel:
    """Learn a 2-D model of 3-D shapes as seen from every view: Continuous Subspace Procrustes.

    Parameters
    ----------
    shapes : array of shape (n, n_landmarks, 3), ShapeMoments, Dask array, or iterable of chunks
        Complete shapes of at least three landmarks. Their positions do not matter; their sizes
        and orientations do.
    views : Views
        Where the camera may be.
    n_components : int or float, default 0.99
        An int is a count, at most ``2 * n_landmarks - 6``. A float is a share of the variance,
        and keeps components of equal variance together. Components past the numerical rank of
        the data are left out.
    names : iterable of str, optional
        One for each landmark, kept with the model. Shapes read from files bring their own.

    Returns
    -------
    ShapeModel

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> rigid = np.random.default_rng(0).normal(size=(1, 14, 3))
    >>> vf.cspa(rigid, vf.Views.uniform())  # its depth, along x and along y
    ShapeModel(14 landmarks, 2 components, 100.0% of the variance)
    """
    return ShapeModel(_core.cspa(*_arguments(shapes, views, n_components, names)))


def dspa(
    shapes: Shapes3D,
    rotations: Any,
    n_components: float | None = None,
    *,
    names: Iterable[str] | None = None,
) -> ShapeModel:
    """Learn a 2-D model of 3-D shapes as seen under given rotations: Discrete Subspace Procrustes.

    No shape is projected, so the time grows with the sum of the numbers of shapes and rotations.

    Parameters
    ----------
    shapes, n_components, names
        As for `cspa`.
    rotations : array of shape (r, 3, 3), or a SciPy ``Rotation``
        The views, weighted equally.

    Returns
    -------
    ShapeModel

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> shapes = np.random.default_rng(0).normal(size=(50, 14, 3))
    >>> vf.dspa(shapes, vf.Views.uniform().sample(30, rng=0), n_components=9).basis.shape
    (9, 14, 2)
    """
    return cspa(shapes, Views.discrete(rotations), n_components, names=names)


def cpa(shapes: Shapes3D, views: Views, *, names: Iterable[str] | None = None) -> ShapeModel:
    """Learn the reference shape of `cspa` alone: Continuous Procrustes Analysis.

    Parameters
    ----------
    shapes, views, names
        As for `cspa`.

    Returns
    -------
    ShapeModel
        With no components, so it fits shapes by an affine map of its `reference`.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> vf.cpa(np.random.default_rng(0).normal(size=(50, 14, 3)), vf.Views.uniform())
    ShapeModel(14 landmarks, 0 components)
    """
    return cspa(shapes, views, 0, names=names)


def ppa(shapes: Shapes3D, rotations: Any, *, names: Iterable[str] | None = None) -> ShapeModel:
    """Learn the reference shape of `dspa` alone: Projected Procrustes Analysis.

    Parameters
    ----------
    shapes, rotations, names
        As for `dspa`.

    Returns
    -------
    ShapeModel
        With no components, so it fits shapes by an affine map of its `reference`.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> shapes = np.random.default_rng(0).normal(size=(50, 14, 3))
    >>> vf.ppa(shapes, vf.Views.uniform().sample(30, rng=0)).reference.shape
    (14, 2)
    """
    return dspa(shapes, rotations, 0, names=names)


class SeparateBases(NamedTuple):
    """Two models with the reference of `cspa`, whose covariances add up to its own.

    Attributes
    ----------
    viewpoint : ShapeModel
        What turning the mean shape does beyond an affine map: at most six components.
    deformation : ShapeModel
        What the shapes' differences from their mean add, over the same views.
    """

    viewpoint: ShapeModel
    deformation: ShapeModel


def separate_bases(
    shapes: Shapes3D,
    views: Views,
    n_components: float | None = None,
    *,
    names: Iterable[str] | None = None,
) -> SeparateBases:
    """Split the variation that `cspa` models into a viewpoint basis and a deformation basis.

    Each basis is orthonormal, but the two are not orthogonal to each other.

    Parameters
    ----------
    shapes
        As for `cspa`, and in a common body frame, as after ``gpa(shapes, transform="rigid")``.
        Otherwise their turning counts as deformation.
    views, names
        As for `cspa`.
    n_components : int or float, default 0.99
        As for `cspa`, for the deformation basis. The viewpoint basis is kept whole.

    Returns
    -------
    SeparateBases

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> rigid = np.random.default_rng(0).normal(size=(1, 14, 3))
    >>> viewpoint, deformation = vf.separate_bases(rigid, vf.Views.uniform())
    >>> viewpoint.n_components, deformation.n_components
    (2, 0)
    """
    viewpoint, deformation = _core.separate_bases(*_arguments(shapes, views, n_components, names))
    return SeparateBases(ShapeModel(viewpoint), ShapeModel(deformation))
