"""Tables: wide, with a row for each shape, or long, with a row for each point."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np

from viewfold._arrays import Doubles
from viewfold.io import _csv_header, _csv_plain
from viewfold.io._csv_header import Header
from viewfold.io._csv_rows import (
    body_of,
    labels_of,
    require_no_empty_point,
    require_width,
    tops,
    values_of,
)
from viewfold.io._names import listing
from viewfold.io._reader import Content, Options
from viewfold.io._text import Row, fail, is_value, read_text

_MOST_GAPS = 100  # a long table fills at least one in this many of its specimens' landmarks
_ASK_FOR_COLUMNS = "pass columns=(specimen column, landmark column), with None for one it lacks"


def _as_header(row: Row, above: list[Row]) -> Header | None:
    if not row.cells[0].startswith("#"):
        return _csv_header.parse(row, above)
    with suppress(ValueError):  # a comment may be anything, even numpy.savetxt's header
        return _csv_header.parse(Row(row.number, [row.cells[0].lstrip("# "), *row.cells[1:]]), [])
    return None


def _find_header(text: str) -> tuple[str, Header] | None:
    """Return the separator and the first header that is as wide as the table under it."""
    fallback = None
    for separator, rows in tops(text):
        for i, row in enumerate(rows):
            if header := _as_header(row, rows[:i]):
                columns = next(iter(header.coordinates.values()))
                below = rows[i + 1].cells if i + 1 < len(rows) else []
                if all(c < len(below) and is_value(below[c]) for c in columns):
                    return separator, header
                fallback = fallback or (separator, header)
    return fallback


def _points(header: Header, rows: list[Row]) -> Doubles:
    """Return (rows, landmarks, dims)."""
    values = values_of(rows, [c for columns in header.coordinates.values() for c in columns])
    points = values.reshape(len(rows), len(header.coordinates), -1)
    # A z that nobody filled in means flat shapes, and not that every landmark is missing.
    is_flat = np.isnan(points[..., 2:]).all() and not np.isnan(points).all() and not header.axes
    return points[..., :2] if is_flat else points


def _wide(header: Header, rows: list[Row], options: Options) -> Content:
    key = header.keys(options.columns)[0]
    if not key and not options.columns:
        key = [c for c in header.others()[:1] if len(set(labels_of(rows, [c]))) == len(rows)]
    return Content(_points(header, rows), list(header.coordinates), labels_of(rows, key))


def _long(header: Header, rows: list[Row], options: Options, text: str, separator: str) -> Content:
    values = _points(header, rows)[:, 0]
    if header.axes and "defined" in header.row.cells:
        flags = labels_of(rows, [header.row.cells.index("defined")])
        values[[flag == "0" for flag in flags]] = np.nan
    specimen_key, landmark_key = header.keys(options.columns)
    others = [c for c in header.others() if header.row.cells[c] and c not in specimen_key]
    if not landmark_key and others and not options.columns:
        headings = listing([header.row.cells[c] for c in others])
        fail(header.row.number, f"the meaning of {headings} is unclear; {_ASK_FOR_COLUMNS}")
    if not specimen_key and not landmark_key and not options.columns:
        landmark_key = _row_names(header, rows)
    specimens, landmarks = labels_of(rows, specimen_key), labels_of(rows, landmark_key)
    if others == landmark_key and not specimen_key and not options.columns:
        is_vague = "".join(header.row.cells[c] for c in others).lower() in ("id", "name", "label")
        if is_vague and len(set(landmarks)) < len(rows):  # such as id, x, y
            specimen_key, landmark_key, specimens = landmark_key, [], landmarks
    for key, labels in ((specimen_key, specimens), (landmark_key, landmarks)):
        if key and "" in labels:
            fail(rows[labels.index("")].number, f"{header.row.cells[key[0]]!r} is empty")
    if not landmark_key:
        if not specimen_key:
            require_no_empty_point(text, separator, rows)
        landmarks = _count_within(specimens, rows)
    landmarks = _one_spelling(landmarks, specimens)
    specimens = _one_spelling(specimens, landmarks)

    ids = {label: place for place, label in enumerate(dict.fromkeys(specimens))}
    # The fullest specimen shows where the landmarks that the first one lacks belong.
    [(fullest, _)] = Counter(specimens).most_common(1)
    names = list(dict.fromkeys([*compress(landmarks, map(fullest.__eq__, specimens)), *landmarks]))
    if all(name.isdecimal() and len(name) < 19 for name in names):
        names.sort(key=int)
    if len(ids) * len(names) > _MOST_GAPS * len(rows):
        sizes = f"{len(rows)} rows are too few for {len(ids)} specimens of {len(names)} landmarks"
        fail(header.row.number, f"{sizes}; {_ASK_FOR_COLUMNS}")
    columns = {name: place for place, name in enumerate(names)}
    places = np.array([ids[s] for s in specimens]) * len(names) + [columns[n] for n in landmarks]
    if np.bincount(places).max() > 1:
        i = np.setdiff1d(np.arange(len(rows)), np.unique(places, return_index=True)[1])[0]
        repeated = f"landmark {landmarks[i]!r} occurs again for specimen {specimens[i]!r}"
        fail(rows[i].number, f"{repeated}; remove the row, or {_ASK_FOR_COLUMNS}")
    points = np.full((len(ids), len(names), values.shape[1]), np.nan)
    points.reshape(-1, values.shape[1])[places] = values
    return Content(points, names, list(ids), axes=header.axes)


def _row_names(header: Header, rows: list[Row]) -> list[int]:
    """Return the first column if it has no heading and names the rows, as R and pandas write it."""
    labels = labels_of(rows, [0])
    are_names = len(set(labels)) == len(rows) and not any(map(is_value, labels))
    return [0] if are_names and not header.row.cells[0] else []


def _plain(label: str) -> str:
    whole = re.fullmatch(r"(\d+)(\.0*)?", label)
    return (
        whole[1].lstrip("0") or "0"
        if whole
        else unicodedata.normalize("NFKC", label).casefold().rstrip(".")
    )


def _one_spelling(labels: list[str], partners: list[str]) -> list[str]:
    """Merge "eye" with "Eye." and "1" with "01", unless one partner has both: they then differ."""
    first: dict[str, str] = {}
    spelling = {label: first.setdefault(_plain(label), label) for label in dict.fromkeys(labels)}
    if len(first) == len(spelling):
        return labels
    merged = [spelling[label] for label in labels]
    return merged if len(set(zip(merged, partners, strict=True))) == len(labels) else labels


def _count_within(specimens: list[str], rows: list[Row]) -> list[str]:
    """Name points by their order, which is safe only if no specimen lacks one."""
    counts: Counter[str] = Counter()
    names = []
    for specimen in specimens:
        counts[specimen] += 1
        names.append(str(counts[specimen]))
    for specimen, count in counts.items():
        if count != counts[specimens[0]]:
            problem = f"{specimen!r} has {count} points, but the first has {counts[specimens[0]]}"
            fail(rows[specimens.index(specimen)].number, problem)
    return names


def _lacks_first_heading(header: Header, rows: list[Row], text: str) -> bool:
    """Whether each row starts with a name for which the header has no cell, as in R's tables."""
    if not all(len(row.cells) == len(header.row.cells) + 1 and row.cells[-1] for row in rows):
        return False
    line = text.split("\n", rows[0].number)[rows[0].number - 1]
    return not is_value(rows[0].cells[0]) or (line.startswith('"') and line.count('"') == 2)


def read(path: Path, options: Options) -> Content:
    text = read_text(path)
    found = _find_header(text)
    if not found:
        return _csv_plain.read(text, options.dims)
    separator, header = found
    rows = body_of(text, separator, header.row.number)
    if _lacks_first_heading(header, rows, text):
        header = header.shifted()
    headings = header.row.cells
    require_width(rows, max(c for c, cell in enumerate(headings) if cell) + 1, len(headings))
    if len(header.coordinates) == 1:
        return _long(header, rows, options, text, separator)
    content = _wide(header, rows, options)
    if options.missing == "auto" and "\nMARKER_NAMES\t" in text:  # Qualisys writes gaps as zeros
        content.points[~content.points.any(axis=2)] = np.nan
    return content
