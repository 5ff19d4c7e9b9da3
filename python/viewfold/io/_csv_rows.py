"""The rows and columns of a table, whatever they mean."""

import re
from collections.abc import Iterator
from operator import itemgetter

from viewfold._arrays import Doubles
from viewfold.io._text import Row, fail, is_value, last_line, numbers, rows_of

_SEPARATORS = "\t;,| "
_TOP_LINES = 50  # how far down the header may stand
_UNIT = re.compile(r"-?|[(\[][^\d]*[)\]]|units?|[uµμmc]?m|px|pixels?", re.I)


def tops(text: str) -> Iterator[tuple[str, list[Row]]]:
    top = "\n".join(text.split("\n", _TOP_LINES)[:_TOP_LINES])
    for separator in _SEPARATORS:
        if separator in top:
            yield separator, rows_of(top, separator)


def is_numeric(cells: list[str]) -> bool:
    return any(cells) and all(map(is_value, cells))


def body_of(text: str, separator: str, after: int) -> list[Row]:
    rows = [row for row in rows_of(text, separator) if row.number > after]
    # A comment has no values, unlike the row of a specimen called "#12".
    rows = [r for r in rows if r.cells[0][:1] != "#" or is_numeric(r.cells[-2:])]
    if rows and all(map(_UNIT.fullmatch, rows[0].cells)):
        del rows[0]
    if rows and rows[-1].cells[0].lower() in ("total", "sum"):
        del rows[-1]
    if not rows:
        fail(last_line(text), "the file ends before its first row of coordinates")
    return rows


def require_width(rows: list[Row], least: int, most: int) -> None:
    for number, cells in rows:
        if len(cells) != most:
            if len(cells) < least or any(cells[most:]):
                fail(number, f"expected {most} fields, but found {len(cells)}")
            cells += [""] * (most - len(cells))


def values_of(rows: list[Row], columns: list[int]) -> Doubles:
    pick = itemgetter(*columns)
    cells = [cell for row in rows for cell in pick(row.cells)]
    return numbers(cells, lambda i: rows[i // len(columns)].number).reshape(len(rows), -1)


def labels_of(rows: list[Row], columns: list[int]) -> list[str]:
    parts = [[row.cells[column] for row in rows] for column in columns]
    return list(map(":".join, zip(*parts, strict=True))) if parts else [""] * len(rows)


def require_no_empty_point(text: str, separator: str, rows: list[Row]) -> None:
    """Where only their order tells points apart, skipping a row would rename those after it."""
    between = text.split("\n")[rows[0].number : rows[-1].number]
    for number, line in enumerate(between, rows[0].number + 1):
        if separator != " " and separator in line and not line.strip(f' "\r{separator}'):
            fail(number, "this empty row may be a missing landmark; fill it with NA, or remove it")
