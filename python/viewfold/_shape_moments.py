"""Moments of 3-D shapes, gathered from arrays, streams and clusters."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewfold import _core
from viewfold._arrays import Doubles, Floats, as_real, is_read_in_place
from viewfold._saved import Saveable

Shapes3D: TypeAlias = "ArrayLike | ShapeMoments | Iterable[ArrayLike | ShapeMoments]"

_VALUES_PER_CHUNK = 2**19
_PARTS_PER_TASK = 8


class ShapeMoments(Saveable[_core.ShapeMoments], wraps=_core.ShapeMoments):
    """All that `cspa` and its relatives need to know about 3-D shapes, however many there are.

    Moments add with ``+`` and ``sum``, pickle and save, and stand in for the shapes in a fit. They
    take ``72 * n_landmarks**2`` bytes, and allow at most 4,096 landmarks.

    Parameters
    ----------
    shapes : array of shape (n, n_landmarks, 3), Dask array, or iterable
        An iterable yields such arrays, single shapes or other moments, and is read once. A Dask
        array's chunks are reduced by its scheduler.

    Examples
    --------
    >>> import numpy as np, viewfold as vf
    >>> shapes = np.random.default_rng(0).normal(size=(50, 14, 3))
    >>> vf.ShapeMoments(shapes[:20]) + vf.ShapeMoments(shapes[20:])
    <ShapeMoments: 50 shapes of 14 landmarks>
    """

    __slots__ = ()

    def __init__(self, shapes: Shapes3D) -> None:
        source = as_training(shapes)
        super().__init__(_core.ShapeMoments(source) if isinstance(source, np.ndarray) else source)

    @property
    def n_shapes(self) -> int:
        """The number of shapes."""
        return self._native.n_shapes

    @property
    def n_landmarks(self) -> int:
        """The number of landmarks."""
        return self._native.n_landmarks

    @property
    def mean(self) -> Doubles:
        """Array of shape (n_landmarks, 3): the mean of the centred shapes."""
        return self._native.mean()

    @property
    def second_moment(self) -> Doubles:
        """Array of shape (n_landmarks, 3, n_landmarks, 3): the mean of their outer products."""
        return self._native.second_moment()

    def __add__(self, other: "ShapeMoments") -> "ShapeMoments":
        if not isinstance(other, ShapeMoments):
            return NotImplemented
        return ShapeMoments(self._native.plus(other._native))  # type: ignore[arg-type]

    def __radd__(self, other: int) -> "ShapeMoments":
        return self if isinstance(other, int) and other == 0 else NotImplemented  # sum starts at 0

    def __repr__(self) -> str:
        shapes = f"{self.n_shapes:,} shape{'s' * (self.n_shapes != 1)}"
        return f"<ShapeMoments: {shapes} of {self.n_landmarks} landmarks>"


def as_training(shapes: Any) -> Floats | _core.ShapeMoments:
    """Return an array that the library reads in place, or else the shapes' moments."""
    if type(shapes) is np.ndarray and is_read_in_place(shapes):
        return shapes
    if isinstance(shapes, (ShapeMoments, _core.ShapeMoments)):
        return shapes._native if isinstance(shapes, ShapeMoments) else shapes
    dask_arrays = sys.modules.get("dask.array")
    if dask_arrays and isinstance(shapes, dask_arrays.Array):
        return _reduce_with_dask(shapes)
    if _is_stream(shapes):
        return _reduce(_in_chunks(shapes))
    if rows := _rows_to_convert_at_once(shapes):
        return _reduce(shapes[start : start + rows] for start in range(0, shapes.shape[0], rows))
    return as_real(shapes, "shapes")


def _is_stream(shapes: Any) -> bool:
    if hasattr(shapes, "__array__") or isinstance(shapes, (str, bytes, memoryview)):
        return False
    if isinstance(shapes, Sequence):
        return len(shapes) > 0 and (
            isinstance(shapes[0], ShapeMoments) or as_real(shapes[0], "shapes[0]").ndim == 3
        )
    return isinstance(shapes, Iterable)


def _rows_to_convert_at_once(shapes: Any) -> int | None:
    """Spare a long array of another type or layout, which may be on disk, a whole copy."""
    extents: Any = getattr(shapes, "shape", ())
    if len(extents) != 3 or extents[2] != 3 or not 3 <= extents[1] <= _core.MOST_MOMENT_LANDMARKS:
        return None
    if isinstance(shapes, np.memmap) and is_read_in_place(shapes):
        return None
    rows: int = max(_VALUES_PER_CHUNK // (3 * extents[1]), 8 * extents[1])
    return rows if extents[0] > rows else None


def _in_chunks(items: Iterable[Any]) -> Iterator[Any]:
    """Pass chunks on, and stack single shapes, which one at a time would be slow."""

    def extents_if_single(item: Any) -> tuple[int, ...] | None:
        is_single = isinstance(item, np.ndarray) and item.ndim == 2 and item.size > 0
        return item.shape if is_single else None

    arrays = (as_real(item, "shapes") if isinstance(item, list) else item for item in items)
    for extents, run in itertools.groupby(arrays, extents_if_single):
        if extents is None:
            yield from run
            continue
        # Each is copied as it comes, since a reader may fill the same buffer again.
        while batch := [as_real(shape, "shapes").copy() for shape in itertools.islice(run, 1024)]:
            yield np.array(batch)


def _moments_of(chunk: Any, where: str) -> ShapeMoments | None:
    """Return None for a chunk that holds no shapes."""
    if getattr(chunk, "shape", ())[:1] == (0,):
        return None
    try:
        return chunk if isinstance(chunk, ShapeMoments) else ShapeMoments(chunk)
    except ValueError as error:
        raise ValueError(f"in {where}: {error}") from None


def _reduce(chunks: Iterable[Any]) -> _core.ShapeMoments:
    total = None
    for index, chunk in enumerate(chunks):
        start = 0 if total is None else total.n_shapes
        part = _moments_of(chunk, where := f"chunk {index}, which starts at shape {start}")
        if part is None:
            continue
        try:
            total = part._native if total is None else total.plus(part._native)
        except ValueError as error:
            raise ValueError(f"in {where}: {error}") from None
    if total is None:
        raise ValueError("shapes is empty; it must hold at least one shape")
    return total


def _add_parts(*parts: ShapeMoments | None) -> ShapeMoments | None:
    present = [part for part in parts if part is not None]
    return ShapeMoments(present) if present else None


def _reduce_with_dask(shapes: Any) -> _core.ShapeMoments:
    if shapes.ndim != 3:
        raise ValueError(f"shapes must have the shape (n, landmarks, 3); got {shapes.shape}")
    delayed = sys.modules["dask"].delayed
    chunks = shapes.rechunk({1: -1, 2: -1}).to_delayed().ravel()
    parts = [delayed(_moments_of)(chunk, f"chunk {index}") for index, chunk in enumerate(chunks)]
    # A fixed tree, so that the sum does not depend on which worker finishes first.
    while len(parts) > 1:
        starts = range(0, len(parts), _PARTS_PER_TASK)
        parts = [delayed(_add_parts)(*parts[start : start + _PARTS_PER_TASK]) for start in starts]
    total = parts[0].compute()
    return _reduce([] if total is None else [total])
