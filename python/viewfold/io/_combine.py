"""Joins the contents of several files, without mixing landmarks, units or axes."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from viewfold._arrays import Doubles
from viewfold.io._landmarks import Landmarks
from viewfold.io._names import columns_of, listing, without_owner
from viewfold.io._reader import Content, blaming

_MILLIMETRES = {"um": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1e3, "in": 25.4}


def _order_like(first: Content, content: Content, by_name: bool) -> list[int] | slice:
    """Return the columns that put a file's landmarks in the order of the first file's."""
    wanted, names = list(first.names or ()), list(content.names or ())
    if by_name and names != wanted:
        short_wanted, short = without_owner(wanted), without_owner(names)
        if len(set(names)) == len(names) and sorted(names) == sorted(wanted):
            return columns_of(wanted, names)
        # Numbers that Slicer gave out in each file say nothing about a different order.
        is_named = not "".join(short).isdigit() and len(set(short)) == len(short)
        if is_named and sorted(short) == sorted(short_wanted):
            return columns_of(short_wanted, names)
        if short != short_wanted:
            odd = sorted(set(short) ^ set(short_wanted))
            raise ValueError(
                f"its {len(names)} landmarks differ from the first file's {len(wanted)} in "
                f"{listing(odd) or 'their order'}; choose some with names=, or pass "
                "match='position' if only their names differ"
            )
    if len(names) != len(wanted):
        raise ValueError(f"it has {len(names)} landmarks, but the first file has {len(wanted)}")
    return slice(None)


def _conformed(first: Content, content: Content, unit: str | None, by_name: bool) -> Doubles:
    if (dims := content.points.shape[2]) != first.points.shape[2]:
        raise ValueError(f"its points are {dims}-D, unlike the first file's")
    if content.axes != first.axes:
        raise ValueError("files with and without anatomical axes must be read separately")
    points = content.points[:, _order_like(first, content, by_name)]
    if content.unit in (None, unit):
        return points
    if content.unit not in _MILLIMETRES or unit not in _MILLIMETRES:
        raise ValueError(f"its unit is {content.unit!r}, but an earlier file's is {unit!r}")
    return points * (_MILLIMETRES[content.unit] / _MILLIMETRES[unit])


def _apply_scales(landmarks: Landmarks, scale: bool | None) -> None:
    """Scale all shapes or none, so that pixels and real lengths never stand side by side."""
    lacking = np.flatnonzero(np.isnan(landmarks.scales))
    if scale is False or (scale is None and len(lacking) == len(landmarks)):
        return
    if not len(lacking):
        landmarks.points[...] *= landmarks.scales[:, None, None]
        return
    file, first = landmarks.files[landmarks.file_index[lacking[0]]], landmarks.ids[lacking[0]]
    problem = f"{file}: {len(lacking)} of {len(landmarks)} specimens have no SCALE, first {first!r}"
    if scale:
        raise ValueError(problem)
    advice = "None was scaled, so shapes compare but sizes do not; scale=False accepts that"
    warnings.warn(f"{problem}. {advice}", stacklevel=4)


def combine(
    files: Sequence[Path], contents: Sequence[Content], by_name: bool, scale: bool | None
) -> Landmarks:
    first = contents[0]
    unit = next((content.unit for content in contents if content.unit), None)
    points = []
    for file, content in zip(files, contents, strict=True):
        with blaming(file):
            points.append(_conformed(first, content, unit, by_name))
    names = first.names or ()
    if by_name and any(set(content.names or ()) != set(names) for content in contents):
        names = without_owner(names)
    scales = [np.full(len(c.points), np.nan) if c.scales is None else c.scales for c in contents]
    landmarks = Landmarks(
        points=np.concatenate(points) if len(points) > 1 else np.ascontiguousarray(points[0]),
        names=tuple(names),
        ids=tuple(str(label) for content in contents for label in content.ids or ()),
        files=tuple(files),
        file_index=np.repeat(np.arange(len(files)), [len(part) for part in points]),
        scales=np.concatenate(scales),
        unit=unit,
        axes=first.axes,
    )
    _apply_scales(landmarks, scale)
    return landmarks
