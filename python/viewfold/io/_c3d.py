"""C3D marker trajectories, through ezc3d."""

import struct
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from viewfold._extras import require
from viewfold.io._names import numbered
from viewfold.io._reader import Content, Options

_BLOCK = 512
_INTEL, _DEC, _MIPS = 84, 85, 86


def _require_whole(path: Path) -> None:
    """Hold the file to the size in its header: ezc3d reads a truncated one without complaint."""
    with path.open("rb") as file:
        header = file.read(_BLOCK)
        if len(header) < _BLOCK or header[1] != 0x50 or header[0] < 2:
            raise ValueError("it does not start with a C3D header")
        file.seek((header[0] - 1) * _BLOCK + 3)
        processor = int.from_bytes(file.read(1), "little")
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
    # One parameter holds 255 labels at most; LABELS2 and so on hold the rest.
    keys = takewhile(group.__contains__, (f"LABELS{n if n > 1 else ''}" for n in count(1)))
    names = [label.strip() for key in keys for label in group[key]["value"]][: points.shape[1]]
    names += numbered(points.shape[1])[len(names) :]
    unit = next(iter(group["UNITS"]["value"]), "") if "UNITS" in group else ""
    return Content(points, names, unit=str(unit).strip().lower() or None, is_motion=True)
