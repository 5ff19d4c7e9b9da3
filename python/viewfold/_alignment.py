"""The result of generalised Procrustes analysis."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewfold import _core
from viewfold._arrays import Doubles, Floats
from viewfold._saved import Saveable
from viewfold._shape_arguments import as_component_count, as_queries
from viewfold._shape_pca import ShapePCA


class _Placed:
    """What a fit gives for each shape."""

    __slots__ = ()

    @property
    def _shapes(self) -> _core.AlignedShapes:
        raise NotImplementedError

    @property
    def aligned(self) -> Floats:
        """(n, landmarks, dims): the shapes on the reference. Missing landmarks stay NaN."""
        return self._shapes.points

    @property
    def linear(self) -> Doubles:
        """(n, dims, dims): ``aligned[i] = shapes[i] @ linear[i].T + translations[i]``."""
        return self._shapes.linear

    @property
    def translations(self) -> Doubles:
        """(n, dims): added after `linear`."""
        return self._shapes.translations

    @property
    def rotations(self) -> Doubles:
        """(n, dims, dims): `linear` without its scale; if affine, the nearest orthogonal matrix."""
        return self._shapes.rotations()

    @property
    def scales(self) -> Doubles:
        """(n,): the factor by which each transform changes lengths."""
        return self._shapes.scales()

    @property
    def reflected(self) -> NDArray[np.bool_]:
        """(n,): whether each transform mirrors its shape."""
        return self._shapes.reflected().astype(np.bool_)

    @property
    def sizes(self) -> Doubles:
        """(n,): the centroid size of each shape as given, over its visible landmarks."""
        return self._shapes.sizes

    @property
    def distances(self) -> Doubles:
        """(n,): for a similarity, the Riemannian shape distance; else the residual's norm."""
        return self._shapes.distances

    def _extents(self) -> str:
        count, (landmarks, dims) = self.sizes.size, self.aligned.shape[-2:]
        return f"{count} shape{'s' * (count != 1)} of {landmarks} {dims}-D landmarks"


class AlignedShapes(_Placed):
    """Shapes fitted onto a reference, with their transforms, as `Alignment.project` returns them.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> vf.gpa([square], transform="rigid").project([square + 5]).translations
    array([[-5.5, -5.5]])
    """

    __slots__ = ("_native",)

    def __init__(self, native: _core.AlignedShapes) -> None:
        self._native = native

    @property
    def _shapes(self) -> _core.AlignedShapes:
        return self._native

    def __repr__(self) -> str:
        return f"AlignedShapes({self._extents()})"


class Alignment(_Placed, Saveable[_core.Alignment], wraps=_core.Alignment):
    """A reference shape and the shapes aligned to it, as `gpa` returns them.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> vf.gpa([square, 3 * square + 1]).sizes.round(2)
    array([1.41, 4.24])
    """

    __slots__ = ()

    @property
    def _shapes(self) -> _core.AlignedShapes:
        return self._native.shapes

    @property
    def reference(self) -> Doubles:
        """(landmarks, dims): the mean shape, centred and turned as the shapes are on average."""
        return self._native.reference

    @property
    def converged(self) -> bool:
        """Whether the reference settled within `max_iterations`."""
        return self._native.converged

    @property
    def iterations(self) -> int:
        """How many passes over the shapes the iteration took; 0 for a closed form."""
        return self._native.iterations

    @property
    def transform(self) -> str:
        """``"similarity"``, ``"rigid"`` or ``"affine"``."""
        return self._native.transform

    @property
    def space(self) -> str:
        """Where an affine fit measures its residuals: ``"data"`` or ``"reference"``."""
        return self._native.space

    @property
    def weights(self) -> Doubles:
        """(landmarks,): ones if none were given."""
        return self._native.weights

    @property
    def names(self) -> tuple[str, ...] | None:
        """The landmarks' names, if they were given."""
        return tuple(self._native.names) or None

    def align(self, shapes: ArrayLike) -> Floats:
        """Fit further shapes onto the reference, which does not move.

        Parameters
        ----------
        shapes : (landmarks, dims) or (..., landmarks, dims) array_like
            NaN or a mask marks a missing landmark, which stays NaN.

        Returns
        -------
        ndarray
            Of the same shape. For the shapes of the fit it is `aligned`, bit for bit.

        Examples
        --------
        >>> import numpy as np, viewfold as vf
        >>> shapes = np.random.default_rng(0).normal(size=(9, 5, 2))
        >>> fit = vf.gpa(shapes)
        >>> np.allclose(fit.align(4 * shapes[0] + 1), fit.aligned[0])
        True
        """
        return self._native.align(as_queries(shapes, self))

    def project(self, shapes: ArrayLike) -> AlignedShapes:
        """Like `align`, and also return the transforms, sizes and distances.

        Parameters
        ----------
        shapes : (landmarks, dims) or (..., landmarks, dims) array_like

        Returns
        -------
        AlignedShapes

        Examples
        --------
        >>> import numpy as np, viewfold as vf
        >>> shapes = np.random.default_rng(0).normal(size=(9, 5, 2))
        >>> vf.gpa(shapes[:6]).project(shapes[6:]).distances.shape
        (3,)
        """
        return AlignedShapes(self._native.project(as_queries(shapes, self)))

    def pca(self, n_components: float | None = None) -> ShapePCA:
        """Find the principal components of the aligned shapes, in the reference's tangent space.

        Parameters
        ----------
        n_components : int or float, default 0.99
            An int is a count, and a float a share of the variance. Components past the numerical
            rank of the data are left out.

        Returns
        -------
        ShapePCA
            Missing landmarks are first estimated, as by `complete`.

        Examples
        --------
        >>> import numpy as np, viewfold as vf
        >>> shapes = np.random.default_rng(0).normal(size=(9, 5, 2))
        >>> vf.gpa(shapes).pca(2).scores.shape
        (9, 2)
        """
        return ShapePCA(self._native.pca(as_component_count(n_components)))

    def __repr__(self) -> str:
        parts = [
            f"affine in {self.space} space" if self.transform == "affine" else self.transform,
            self._extents(),
            f"mean distance {self.distances.mean():.3g}",
        ]
        if mirrored := self.reflected.sum():
            parts.append(f"{mirrored} mirrored")
        if not self.converged:
            parts.append("not converged")
        return f"Alignment({', '.join(parts)})"
