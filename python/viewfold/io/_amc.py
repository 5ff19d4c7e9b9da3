"""Acclaim motion capture: joint angles for the skeleton in an ASF file."""

import re
from pathlib import Path

import numpy as np

from viewfold import _core
from viewfold.io import _asf
from viewfold.io._reader import Content, Options, blaming
from viewfold.io._text import fail, last_line, line_at, read_text

_FIRST_FRAME = re.compile(r"^[ \t]*[0-9]+[ \t\r]*$", re.M)
_ANGLE_UNIT = re.compile(r"^[ \t]*:(degrees|radians)", re.I | re.M)


def _skeleton_beside(path: Path, options: Options) -> Path:
    """Find 09_01.asf or else 09.asf for 09_01.amc, or else the only skeleton in its folder."""
    if path.parent not in options.cache:
        found = path.parent.glob("[!.]*.[aA][sS][fF]")
        options.cache[path.parent] = {file.stem.lower(): file for file in found}
    skeletons: dict[str, Path] = options.cache[path.parent]
    stem = path.stem.lower()
    for boundary in reversed(list(re.finditer(r"[\W_]|$", stem))):
        if stem[: boundary.start()] in skeletons:
            return skeletons[stem[: boundary.start()]]
    if len(skeletons) == 1:
        [(name, only)] = skeletons.items()
        # Another CMU subject's skeleton would fit the motion, and give wrong positions.
        if not (name.isdigit() and re.match(r"\d+_", stem)):
            return only
    expected = f"{path.stem.partition('_')[0]}.asf"
    raise ValueError(f"its skeleton was not found; put {expected} beside it, or pass skeleton=")


def read(path: Path, options: Options) -> Content:
    skeleton_path = options.skeleton or _skeleton_beside(path, options)
    if skeleton_path not in options.cache:
        with blaming(skeleton_path):
            options.cache[skeleton_path] = _asf.read(skeleton_path)
    skeleton: _asf.Skeleton = options.cache[skeleton_path]

    text = read_text(path)
    first = _FIRST_FRAME.search(text)
    if not first:
        fail(last_line(text), "the file ends before the number of its first frame")
    header = text[: first.start()]
    if stray := re.search(r"^[ \t]*root[ \t]+[-+.\d]", header, re.I | re.M):
        fail(line_at(text, stray.start()), "expected a frame number before these values")
    unit = _ANGLE_UNIT.search(header)
    degrees = unit[1].lower() == "degrees" if unit else skeleton.degrees

    first_line = line_at(text, first.start())
    motion = _core.parse_amc_frames(text[first.start() :], skeleton.bones, first_line)
    points = _core.forward_kinematics(skeleton.joints, motion, degrees)
    if options.missing == "auto":
        points[~motion.any(axis=1)] = np.nan  # what Vicon writes where the capture dropped out
    return Content(points, [name for name, _ in skeleton.bones], is_motion=True)
