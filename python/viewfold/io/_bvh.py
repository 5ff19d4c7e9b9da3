"""Biovision hierarchy: a skeleton, then one line of channel values for each frame."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from viewfold import _core
from viewfold.io._reader import Content, Options
from viewfold.io._text import Line, fail, last_line, line_at, lines_of, read_text

_START = re.compile(r"^[ \t]*hierarchy\b", re.I | re.M)
_MOTION = re.compile(r"^[ \t]*frames[ \t]*:(.*)\n\s*frame[ \t]*time[ \t]*:.*", re.I | re.M)
_STATEMENT = re.compile(r"[{}]|[^{}\s][^{}]*")
_CHANNELS = [axis + kind for kind in ("position", "rotation") for axis in "xyz"]


@dataclass
class _Joint:
    name: str
    parent: int
    is_end_site: bool
    has_end_site: bool = False
    offset: list[float] | None = None
    channels: list[tuple[int, int]] = field(default_factory=list)  # column, place in _CHANNELS

    def native(self) -> _core.Joint:
        shifts = [(column, kind) for column, kind in self.channels if kind < 3]
        turns = [(column, kind - 3) for column, kind in self.channels if kind >= 3]
        offset = list(self.offset or ())
        for _, axis in shifts:
            offset[axis] = 0.0  # a position channel replaces the offset
        return _core.Joint(self.parent, shifts, turns, offset)


def _channels(line: Line, words: list[str]) -> list[int]:
    kinds = [_CHANNELS.index(word) for word in map(str.lower, words[1:]) if word in _CHANNELS]
    if not words or not line.count_in(words[0]) == len(kinds) == len(words) - 1:
        line.expected("a count and that many channels, such as Xposition or Zrotation")
    return kinds


def _hierarchy(lines: list[Line]) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int] = []
    columns, awaits_brace = 0, False
    for line, statement in ((ln, s) for ln in lines for s in _STATEMENT.findall(ln.text)):
        keyword, *words = statement.split()
        keyword = keyword.lower()
        joint = joints[inside[-1]] if inside else None
        if awaits_brace:
            if keyword != "{":
                line.expected("'{'")
            inside.append(len(joints) - 1)
            awaits_brace = False
        elif keyword in (("joint", "end") if joint else ("root",)):
            if joint and (joint.is_end_site or (keyword == "end" and joint.has_end_site)):
                line.expected("'}', since an End Site closes its chain")
            name = " ".join(words)
            if joint and keyword == "end":
                name, joint.has_end_site = f"{joint.name}_end", True
            joints.append(_Joint(name, inside[-1] if inside else -1, keyword == "end"))
            awaits_brace = True
        elif joint is None:
            if keyword not in ("hierarchy", "motion"):
                line.expected("ROOT or MOTION")
        elif keyword == "offset" and joint.offset is None:
            joint.offset = line.numbers_in(words, 3)
        elif keyword == "channels" and not joint.channels:
            joint.channels = list(enumerate(_channels(line, words), columns))
            columns += len(joint.channels)
        elif keyword == "}" and joint.offset is not None:
            inside.pop()
        else:
            line.expected("OFFSET" if joint.offset is None else "JOINT, End Site or '}'")
    if inside or awaits_brace or not columns:
        fail(lines[-1].number, "the hierarchy is unfinished, or has no channels")
    return joints


def read(path: Path, options: Options) -> Content:
    text = read_text(path)
    start = _START.search(text)
    if not start:
        fail(1, "a BVH file must start with HIERARCHY")
    header = _MOTION.search(text, start.end())
    if not header:
        fail(last_line(text), "the file ends before 'Frames:' and 'Frame Time:'")
    first = line_at(text, start.start())
    joints = _hierarchy([ln for ln in lines_of(text[: header.start()]) if ln.number >= first])

    frames = Line(line_at(text, header.start()), header[1].strip()).count_in(header[1])
    channels = sum(len(joint.channels) for joint in joints)
    motion = _core.parse_bvh_frames(text[header.end() :], channels, line_at(text, header.end()))
    if len(motion) != frames:
        fail(last_line(text), f"the file has {len(motion)} frames, but its header says {frames}")

    points = _core.forward_kinematics([joint.native() for joint in joints], motion, True)
    kept = [j for j, joint in enumerate(joints) if options.end_sites or not joint.is_end_site]
    return Content(points.take(kept, axis=1), [joints[j].name for j in kept], is_motion=True)
