"""Moments of 3-D shapes, gathered from arrays, streams and clusters."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewfold import _core
from viewfold._arrays import Doubles, Floats, as_real, is_read_in_place
from viewfold._saved import Saveable
from viewfold._shape_streams import blaming_chunk, chunks_of, is_stream

Shapes3D: TypeAlias = "ArrayLike | ShapeMoments | Iterable[ArrayLike | ShapeMoments]"

_VALUES_PER_BATCH = 2**19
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
    ShapeMoments(50 shapes of 14 landmarks)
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
        return f"ShapeMoments({shapes} of {self.n_landmarks} landmarks)"


def as_training(shapes: Any) -> Floats | _core.ShapeMoments:
    """Return an array that the library reads in place, or else the shapes' moments."""
    if type(shapes) is np.ndarray and is_read_in_place(shapes):
        return shapes
    if isinstance(shapes, (ShapeMoments, _core.ShapeMoments)):
        return shapes._native if isinstance(shapes, ShapeMoments) else shapes
    dask_arrays = sys.modules.get("dask.array")
    if dask_arrays and isinstance(shapes, dask_arrays.Array):
        return _reduce_with_dask(shapes)
    if is_stream(shapes):
        return _reduce(chunks_of(shapes))
    if slices := _slices_to_convert(shapes):
        return _reduce(slices)
    return as_real(shapes, "shapes")


def _batch_rows(extents: Any) -> int:
    """How many such shapes are worth reducing at once; 0 if they cannot have moments."""
    if len(extents) != 3 or extents[2] != 3 or not 3 <= extents[1] <= _core.MOST_MOMENT_LANDMARKS:
        return 0
    # Each reduction fills and adds a whole matrix, which many shapes must pay for.
    rows: int = max(_VALUES_PER_BATCH // (3 * extents[1]), extents[1])
    return rows


def _slices_to_convert(shapes: Any) -> Iterator[Any] | None:
    """Spare a long array of another type or layout, which may be on disk, a whole copy."""
    extents: Any = getattr(shapes, "shape", ())
    if not _batch_rows(extents) or (isinstance(shapes, np.memmap) and is_read_in_place(shapes)):
        return None
    rows = max(_batch_rows(extents), 8 * extents[1])  # fewer may be fitted without moments
    if extents[0] <= rows:
        return None
    return (shapes[start : start + rows] for start in range(0, extents[0], rows))


def _is_empty(chunk: Any) -> bool:
    return getattr(chunk, "shape", ())[:1] == (0,)


def _batches(chunks: Iterable[Any]) -> Iterator[list[tuple[int, Any]]]:
    """Group runs of small chunks, each with its index. Any other chunk comes alone."""
    batch: list[tuple[int, Any]] = []
    held = 0
    for index, chunk in enumerate(chunks):
        if _is_empty(chunk):
            continue
        rows = _batch_rows(chunk.shape) if isinstance(chunk, np.ndarray) else 0
        is_small = rows > 0 and (len(chunk) < chunk.shape[1] or chunk.size < _VALUES_PER_BATCH / 32)
        if batch and (not is_small or held >= rows or chunk.shape[1] != batch[0][1].shape[1]):
            yield batch
            batch, held = [], 0
        if is_small:
            batch.append((index, chunk.copy()))  # a reader may fill the same buffer again
            held += len(chunk)
        else:
            yield [(index, chunk)]
    if batch:
        yield batch


def _plus(total: _core.ShapeMoments | None, chunk: Any) -> _core.ShapeMoments:
    part = ShapeMoments(chunk)._native
    return part if total is None else total.plus(part)


def _plus_batch(
    total: _core.ShapeMoments | None, batch: list[tuple[int, Any]]
) -> _core.ShapeMoments:
    if len(batch) == 1:
        [(index, chunk)] = batch
        with blaming_chunk(index, 0 if total is None else total.n_shapes):
            return _plus(total, chunk)
    with suppress(ValueError):
        return _plus(total, np.concatenate([as_real(chunk, "shapes") for _, chunk in batch]))
    half = len(batch) // 2  # bisect, so that the message names the chunk at fault
    return _plus_batch(_plus_batch(total, batch[:half]), batch[half:])


def _reduce(chunks: Iterable[Any]) -> _core.ShapeMoments:
    total = None
    for batch in _batches(chunks):
        total = _plus_batch(total, batch)
    if total is None:
        raise ValueError("shapes is empty; it must hold at least one shape")
    return total


def _moments_of(chunk: Any, index: int) -> ShapeMoments | None:
    with blaming_chunk(index):
        return None if _is_empty(chunk) else ShapeMoments(chunk)


def _add_parts(*parts: ShapeMoments | None) -> ShapeMoments | None:
    present = [part for part in parts if part is not None]
    return ShapeMoments(present) if present else None


def _reduce_with_dask(shapes: Any) -> _core.ShapeMoments:
    if shapes.ndim != 3:
        raise ValueError(f"shapes must have the shape (n, landmarks, 3); got {shapes.shape}")
    delayed = sys.modules["dask"].delayed
    chunks = shapes.rechunk({1: -1, 2: -1}).to_delayed().ravel()
    parts = [delayed(_moments_of)(chunk, index) for index, chunk in enumerate(chunks)]
    # A fixed tree, so that the sum does not depend on which worker finishes first.
    while len(parts) > 1:
        starts = range(0, len(parts), _PARTS_PER_TASK)
        parts = [delayed(_add_parts)(*parts[start : start + _PARTS_PER_TASK]) for start in starts]
    total = parts[0].compute()
    return _reduce([] if total is None else [total])
