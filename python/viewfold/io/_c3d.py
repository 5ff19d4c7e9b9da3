"""C3D marker trajectories, through ezc3d."""

import math
import struct
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from viewfold._extras import require
from viewfold.io._names import numbered
from viewfold.io._reader import Content, Options

_BLOCK = 512
_MOST_PARAMETER_BYTES = 255 * _BLOCK
_INTEL, _DEC, _MIPS = 84, 85, 86
# Gait models store their outputs among the points, and list them under these keys.
_NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def _require_sound(parameters: bytes, order: str) -> None:
    """Hold each parameter's sizes to its room: ezc3d hangs or crashes on false ones."""
    place = 4
    try:
        while parameters[place]:
            name_length, group = struct.unpack_from("2b", parameters, place)
            link = place + 2 + abs(name_length)
            [step] = struct.unpack_from(f"{order}H", parameters, link)
            end = link + step if step else len(parameters)
            description, rank = link + 2, 0
            if group > 0:  # a parameter, which unlike a group has values
                kind, rank = struct.unpack_from("bB", parameters, link + 2)
                if kind == -1 and rank == 0:
                    raise ValueError("ezc3d cannot read its text parameter without dimensions")
                dims = parameters[link + 4 : link + 4 + rank]
                description += 2 + rank + abs(kind) * math.prod(dims)
            if rank > 7 or description >= end or description + parameters[description] >= end:
                raise ValueError(f"the parameter at byte {place} of its section is corrupt")
            if not step:
                return
            place = end
    except (IndexError, struct.error):
        raise ValueError("its parameter section has no end") from None


def _require_whole(path: Path) -> None:
    """Hold the file to the size in its header: ezc3d reads a truncated one without complaint."""
    with path.open("rb") as file:
        header = file.read(_BLOCK)
        if len(header) < _BLOCK or header[1] != 0x50 or header[0] < 2:
            raise ValueError("it does not start with a C3D header")
        file.seek((header[0] - 1) * _BLOCK)
        parameters = file.read(_MOST_PARAMETER_BYTES)
    processor = int.from_bytes(parameters[3:4], "little")
    if processor not in (0, _INTEL, _DEC, _MIPS):
        raise ValueError(f"its parameters name an unknown processor type, {processor}")
    order = ">" if processor == _MIPS else "<"
    markers, analogs, first, last, _, *scale, start = struct.unpack_from(f"{order}8H", header, 2)
    holds_floats = scale[processor not in (_DEC, _MIPS)] >= 0x8000  # the scale's sign bit
    # Writers put 65,535 for any longer recording, and for one of unknown length.
    frames = max(last - first + 1, 0) if last < 0xFFFF else 1
    needed = (start - 1) * _BLOCK + frames * (4 * markers + analogs) * (4 if holds_floats else 2)
    if (size := path.stat().st_size) < needed:
        raise ValueError(f"it is truncated: {frames} frames need {needed} bytes, but it has {size}")
    _require_sound(parameters, order)


def _labels(group: Any, key: str) -> list[str]:
    """One parameter holds 255 labels at most; LABELS2 and so on hold the rest."""
    keys = takewhile(group.__contains__, (f"{key}{n if n > 1 else ''}" for n in count(1)))
    return [str(label).strip() for key in keys for label in group[key]["value"]]


def read(path: Path, options: Options) -> Content:
    ezc3d = require("ezc3d", "c3d")
    _require_whole(path)
    try:
        capture = ezc3d.c3d(str(path))
    except (OSError, RuntimeError, IndexError) as error:
        raise ValueError(f"ezc3d cannot read it: {error}") from None

    points = np.ascontiguousarray(capture["data"]["points"][:3].T, dtype=np.float64)
    points[capture["data"]["meta_points"]["residuals"][0].T < 0] = np.nan
    group = capture["parameters"]["POINT"]
    names = _labels(group, "LABELS")[: points.shape[1]]
    names += numbered(points.shape[1])[len(names) :]
    if outputs := {label for key in _NOT_POSITIONS for label in _labels(group, key)}:
        kept = [place for place, name in enumerate(names) if name not in outputs]
        points, names = points.take(kept, axis=1), [names[place] for place in kept]
    unit = next(iter(group["UNITS"]["value"]), "") if "UNITS" in group else ""
    return Content(points, names, unit=str(unit).strip().lower() or None, is_motion=True)
