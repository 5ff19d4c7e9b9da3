"""Tables: wide, with a row for each shape, or long, with a row for each point."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile
from operator import itemgetter
from pathlib import Path

import numpy as np

from viewfold._arrays import Doubles
from viewfold.io import _csv_header
from viewfold.io._csv_header import Header
from viewfold.io._names import listing
from viewfold.io._reader import Content, Options
from viewfold.io._text import Row, fail, is_value, last_line, numbers, read_text, rows_of

_SEPARATORS = "\t;,| "
_TOP_LINES = 50  # how far down the header may stand
_MOST_GAPS = 100  # a long table fills at least one in this many of its specimens' landmarks
_UNIT = re.compile(r"-?|[(\[][^\d]*[)\]]|units?|[uµμmc]?m|px|pixels?", re.I)
_ASK_FOR_COLUMNS = "pass columns=(specimen column, landmark column), with None for one it lacks"


def _tops(text: str) -> Iterator[tuple[str, list[Row]]]:
    top = "\n".join(text.split("\n", _TOP_LINES)[:_TOP_LINES])
    for separator in _SEPARATORS:
        if separator in top:
            yield separator, rows_of(top, separator)


def _as_header(row: Row, above: Row | None) -> Header | None:
    if not row.cells[0].startswith("#"):
        return _csv_header.parse(row, above)
    with suppress(ValueError):  # a comment may be anything, even numpy.savetxt's header
        return _csv_header.parse(Row(row.number, [row.cells[0].lstrip("# "), *row.cells[1:]]), None)
    return None


def _find_header(text: str) -> tuple[str, Header] | None:
    """Return the separator and the first header that is as wide as the table under it."""
    fallback = None
    for separator, rows in _tops(text):
        for i, row in enumerate(rows):
            if header := _as_header(row, rows[i - 1] if i else None):
                columns = next(iter(header.coordinates.values()))
                below = rows[i + 1].cells if i + 1 < len(rows) else []
                if all(c < len(below) and is_value(below[c]) for c in columns):
                    return separator, header
                fallback = fallback or (separator, header)
    return fallback


def _is_numeric(cells: list[str]) -> bool:
    return any(cells) and all(map(is_value, cells))


def _is_title(row: Row) -> bool:
    return not is_value(row.cells[0]) and not any(row.cells[1:])


def _body(text: str, separator: str, after: int) -> list[Row]:
    rows = [row for row in rows_of(text, separator) if row.number > after]
    # A comment has no values, unlike the row of a specimen called "#12".
    rows = [r for r in rows if r.cells[0][:1] != "#" or _is_numeric(r.cells[-2:])]
    if rows and all(map(_UNIT.fullmatch, rows[0].cells)):
        del rows[0]
    if rows and rows[-1].cells[0].lower() in ("total", "sum"):
        del rows[-1]
    if not rows:
        fail(last_line(text), "the file ends before its first row of coordinates")
    return rows


def _require_width(rows: list[Row], least: int, most: int) -> None:
    for number, cells in rows:
        if len(cells) != most:
            if len(cells) < least or any(cells[most:]):
                fail(number, f"expected {most} fields, but found {len(cells)}")
            cells += [""] * (most - len(cells))


def _values(rows: list[Row], columns: list[int]) -> Doubles:
    pick = itemgetter(*columns)
    cells = [cell for row in rows for cell in pick(row.cells)]
    return numbers(cells, lambda i: rows[i // len(columns)].number).reshape(len(rows), -1)


def _labels(rows: list[Row], columns: list[int]) -> list[str]:
    parts = [[row.cells[column] for row in rows] for column in columns]
    return list(map(":".join, zip(*parts, strict=True))) if parts else [""] * len(rows)


def _wide(header: Header, rows: list[Row], options: Options) -> Content:
    values = _values(rows, [c for columns in header.coordinates.values() for c in columns])
    key = header.keys(options.columns)[0]
    if not key and not options.columns:
        key = [c for c in header.others()[:1] if len(set(_labels(rows, [c]))) == len(rows)]
    points = values.reshape(len(rows), len(header.coordinates), -1)
    return Content(points, list(header.coordinates), _labels(rows, key))


def _long(header: Header, rows: list[Row], options: Options) -> Content:
    values = _values(rows, *header.coordinates.values())
    if header.axes and "defined" in header.row.cells:
        flags = _labels(rows, [header.row.cells.index("defined")])
        values[[flag == "0" for flag in flags]] = np.nan
    specimen_key, landmark_key = header.keys(options.columns)
    others = [c for c in header.others() if header.row.cells[c] and c not in specimen_key]
    if not landmark_key and others and not options.columns:
        headings = listing([header.row.cells[c] for c in others])
        fail(header.row.number, f"the meaning of {headings} is unclear; {_ASK_FOR_COLUMNS}")
    specimens, landmarks = _labels(rows, specimen_key), _labels(rows, landmark_key)
    if others == landmark_key and not specimen_key and not options.columns:
        is_vague = "".join(header.row.cells[c] for c in others).lower() in ("id", "name", "label")
        if is_vague and len(set(landmarks)) < len(rows):  # such as id, x, y
            specimen_key, landmark_key, specimens = landmark_key, [], landmarks
    for key, labels in ((specimen_key, specimens), (landmark_key, landmarks)):
        if key and "" in labels:
            fail(rows[labels.index("")].number, f"{header.row.cells[key[0]]!r} is empty")
    if not landmark_key:
        landmarks = _count_within(specimens, rows)
    landmarks = _one_spelling(landmarks, specimens)
    specimens = _one_spelling(specimens, landmarks)

    ids = {label: place for place, label in enumerate(dict.fromkeys(specimens))}
    names = list(dict.fromkeys(landmarks))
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


def _one_spelling(labels: list[str], partners: list[str]) -> list[str]:
    """Merge "eye", "Eye" and "eye.", unless they occur with one partner and so mean two things."""
    first: dict[str, str] = {}
    spelling = {
        label: first.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        for label in dict.fromkeys(labels)
    }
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


def _without_header(text: str, dims: int | None) -> Content:
    """Read rows of numbers, each of which may start with a label."""
    fitting = {s: sum(_is_numeric(row.cells[1:]) for row in top) for s, top in _tops(text)}
    rows = _body(text, max(fitting, key=fitting.__getitem__, default=","), 0)
    rows = list(dropwhile(_is_title, rows)) or rows
    first = rows[0]
    width = len(first.cells)
    if not any(any(row.cells[width - 1 :]) for row in rows):
        width -= 1  # a separator at the end of every line
    if width < 2 or not all(map(is_value, first.cells[1:])):
        wanted = "a header with x and y, x1 and y1, or nose_x and nose_y"
        fail(first.number, f"expected {wanted}, but found {listing(first.cells)}")
    _require_width(rows, width, width)
    labels = _labels(rows, [0])
    has_labels = not any(map(is_value, labels)) or (dims is not None and width % dims == 1)
    is_counting = labels in ([str(i + start) for i in range(len(rows))] for start in (0, 1))
    if dims is None and (width - has_labels not in (2, 3) or (is_counting and width == 3)):
        fail(first.number, "with no header, the coordinates' layout is unclear; pass dims=2 or 3")
    dims = dims or width - has_labels
    if (width - has_labels) % dims:
        fail(first.number, f"{width - has_labels} values do not make points of {dims} coordinates")
    values = _values(rows, list(range(has_labels, width)))
    if values.shape[1] == dims:
        return Content(values[None], labels if has_labels else None)
    return Content(values.reshape(len(rows), -1, dims), ids=labels if has_labels else None)


def read(path: Path, options: Options) -> Content:
    text = read_text(path)
    found = _find_header(text)
    if not found:
        return _without_header(text, options.dims)
    separator, header = found
    rows = _body(text, separator, header.row.number)
    headings = header.row.cells
    _require_width(rows, max(c for c, cell in enumerate(headings) if cell) + 1, len(headings))
    return (_wide if len(header.coordinates) > 1 else _long)(header, rows, options)
