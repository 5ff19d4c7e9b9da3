"""Lines, numbers and errors, for all the text formats."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from viewfold._arrays import Doubles

LARGEST = 1e150  # a product of two such numbers is still finite
_MISSING = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-"])
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


def fail(line: int, problem: str) -> NoReturn:
    raise ValueError(f"line {line}: {problem}")


class Line(NamedTuple):
    number: int
    text: str

    def expected(self, what: str) -> NoReturn:
        fail(self.number, f"expected {what}, but found {self.text[:60]!r}")

    def count_in(self, word: str) -> int:
        """Read a count that stands on this line."""
        if not re.fullmatch(r"[0-9]{1,18}", word.strip()):
            self.expected("a count")
        return int(word.strip())

    def numbers_in(self, words: Sequence[str], count: int) -> list[float]:
        """Read `count` numbers that stand on this line. None may be missing."""
        with suppress(ValueError):
            values = [float(word.replace(",", ".")) for word in words]
            if len(values) == count and all(abs(value) <= LARGEST for value in values):
                return values
        self.expected("a number" if count == 1 else f"{count} numbers")


class Row(NamedTuple):
    number: int
    cells: list[str]


def read_text(path: Path) -> str:
    """Return the file's text. A lone CR ends a line only where no LF does."""
    text = path.read_bytes().decode("utf-8-sig", "backslashreplace")
    if (position := text.find("\0")) >= 0:
        fail(line_at(text, position), "this is not UTF-8 text; save the file as UTF-8")
    if not text or text.isspace():
        fail(1, "the file is empty")
    return text if "\n" in text else text.replace("\r", "\n")


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def last_line(text: str) -> int:
    return line_at(text, len(text.rstrip()))


def lines_of(text: str) -> list[Line]:
    """Return the lines that are neither blank nor comments, stripped."""
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    return [Line(number, line) for number, line in stripped if line and line[0] != "#"]


def rows_of(text: str, separator: str) -> list[Row]:
    """Return the rows of a delimited table that have content, with their cells stripped."""
    lines = io.StringIO(text.replace("\r", ""))  # Slicer leaves CRs in the middle of rows
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, list(map(str.strip, cells))) for cells in reader]
    except csv.Error as error:
        fail(reader.line_num, str(error))
    return [row for row in rows if any(row.cells)]


def is_value(cell: str) -> bool:
    """Whether a cell is a number or marks a missing one."""
    return cell.lower() in _MISSING or _value(cell.replace(",", ".")) != np.inf


def _value(cell: str) -> float:
    """Read a cell: NaN if it marks a gap, and infinity if it is no number."""
    try:
        return np.inf if "_" in cell else float(cell.replace("−", "-"))
    except ValueError:
        return np.nan if cell.lower() in _MISSING else np.inf


def numbers(cells: list[str], line_of: Callable[[int], int]) -> Doubles:
    """Read coordinates, with NaN for gaps. `line_of` gives the line of a cell, for errors."""
    readable, joined = cells, "".join(cells)
    if "," in joined:
        _require_decimal_commas(cells, line_of)
        readable = [cell.replace(",", ".") for cell in cells]
    try:
        values = np.fromiter(map(_value if "_" in joined else float, readable), float, len(cells))
    except ValueError:
        values = np.fromiter(map(_value, readable), float, len(cells))
    for i in np.flatnonzero(np.abs(values) > LARGEST)[:1].tolist():
        fail(line_of(i), f"expected a number such as -12.5, but found {cells[i][:60]!r}")
    return values


def _require_decimal_commas(cells: list[str], line_of: Callable[[int], int]) -> None:
    """Refuse numbers with commas if a comma or a point could separate thousands."""
    grouped = [i for i, cell in enumerate(cells) if _THOUSANDS.fullmatch(cell)]
    is_mixed = any("." in cell and cell != "." for cell in cells)
    could_all_be_whole = len(grouped) == sum("," in cell for cell in cells) and any(
        cell.lstrip("+-").isdigit() for cell in cells
    )
    if grouped and (is_mixed or could_all_be_whole):
        problem = f"the separator in {cells[grouped[0]]!r} may mark decimals or thousands"
        fail(line_of(grouped[0]), f"{problem}; write all numbers like 1234.5")


def coordinates(lines: Sequence[Line]) -> Doubles:
    """Read lines that each hold one point, as (points, 2 or 3)."""
    rows = [line.text.split() for line in lines]
    dims = len(rows[0])
    for line, row in zip(lines, rows, strict=True):
        if len(row) != dims or dims not in (2, 3):
            line.expected(f"{dims if dims in (2, 3) else '2 or 3'} coordinates between spaces")
    cells = [cell for row in rows for cell in row]
    return numbers(cells, lambda i: lines[i // dims].number).reshape(-1, dims)
