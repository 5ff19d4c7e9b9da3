"""Shapes that come a chunk at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewfold._arrays import Floats, as_real
from viewfold._saved import Saveable
from viewfold._shape_arguments import NamedShapes, require_order

Shapes: TypeAlias = ArrayLike | Iterable[ArrayLike]


def is_stream(shapes: Any) -> bool:
    """Whether `shapes` yields chunks or single shapes, and is no array or plain list of shapes."""
    if hasattr(shapes, "__array__") or isinstance(shapes, (str, bytes, memoryview, Mapping)):
        return False
    if isinstance(shapes, Sequence):
        return len(shapes) > 0 and (
            isinstance(shapes[0], Saveable) or _axes_of(shapes[0], "shapes[0]") == 3
        )
    return isinstance(shapes, Iterable)


def _axes_of(item: Any, name: str) -> int:
    return len(item.shape) if hasattr(item, "shape") else as_real(item, name).ndim


@contextmanager
def blaming_chunk(index: int, start: int | None = None) -> Iterator[None]:
    """Put the chunk's place in its stream before the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        place = "" if start is None else f", which starts at shape {start}"
        raise ValueError(f"in chunk {index}{place}: {error}") from None


def chunks_of(items: Iterable[Any]) -> Iterator[Any]:
    """Yield arrays of three axes for arrays and single shapes, and other results as they are.

    A chunk that has three axes is not converted, since it may be large and on disk.
    """
    names = None
    for index, item in enumerate(items):
        if isinstance(item, Saveable) or len(getattr(item, "shape", ())) == 3:
            yield item
            continue
        if isinstance(item, np.ndarray) and item.ndim == 2 and item.size:
            yield item[None]
            continue
        with blaming_chunk(index):
            if isinstance(item, NamedShapes):
                require_order(item, names := names or item.names, "the chunks before it")
            chunk = as_real(item, "shapes")
        yield chunk[None] if chunk.ndim == 2 and chunk.size else chunk


def gathered(shapes: Any) -> Floats:
    """Return all the shapes as one array, for a fit that passes over them more than once."""
    if type(shapes) is np.ndarray or not is_stream(shapes):
        return as_real(shapes, "shapes")
    parts: list[Floats] = []
    for index, chunk in enumerate(chunks_of(shapes)):
        with blaming_chunk(index):
            part = as_real(chunk, "shapes")
            if part.shape[:1] == (0,):
                continue
            if part.ndim != 3 or (parts and part.shape[1:] != parts[0].shape[1:]):
                item = "{}, {}".format(*parts[0].shape[1:]) if parts else "landmarks, 2 or 3"
                raise ValueError(f"shapes must have the shape (n, {item}); got {part.shape}")
        parts.append(part.copy())  # a reader may fill the same buffer again
    if not parts:
        raise ValueError("shapes is empty; it must hold at least one shape")
    return np.concatenate(parts)
