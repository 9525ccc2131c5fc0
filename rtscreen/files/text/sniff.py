"""Works out from its first lines how a text file of samples is laid out."""

import csv
import re
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.tables import MAX_TITLE_LINES, SEPARATORS, number
from rtscreen.files.unpacked import Readable
from rtscreen.layout.resolve import check_width
from rtscreen.layout.units import microvolts

MAX_LINE = 2**16  # characters
SPACES = " "
MISSING = ("nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf", "+inf", "-", "-nan")
_HEAD_BYTES = 2**24  # read to find the encoding
_LINE = re.compile(r"([^\r\n]*)\r?\n?")
_ACCOUNTING = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_PROBES = 7  # lines that show what a row of samples looks like


class Shape(NamedTuple):
    encoding: str
    separator: str
    padded: bool  # whether spaces follow the separator
    decimal: str
    skip: int  # lines above the first row of samples
    cells: int  # in a row, with the empty ones at its end
    title: str  # the lines above the labels
    labels: list[str]  # one for each column; all empty where the file has none
    units: list[str]  # likewise, from a row of its own
    numeric: list[bool]  # whether a column holds a number in most rows


def sniff(path: Readable) -> Shape:
    with path.open("rb") as file:
        head = decode(file.read(_HEAD_BYTES))
    lines = [f"{line[1]}\n" for line in islice(_LINE.finditer(str(head)), 2 * MAX_TITLE_LINES + 2)]
    if max(map(len, lines)) >= MAX_LINE:
        raise UserError(
            f"{path.name} has a line above the limit of {MAX_LINE} characters. "
            "Save it with a row for each sample and a column for each channel."
        )
    filled = [line for line in lines if line.strip(SEPARATORS + '" \n')]
    later = filled[len(filled) // 2 :]
    probes = later[:: len(later) // _PROBES + 1]
    try:
        candidates = [s for s in SEPARATORS + SPACES if any(s in line.strip() for line in probes)]
        separator = (candidates or [";"])[0]
        if len(candidates) > 1:
            separator = max(candidates, key=lambda s: _share_of_numbers(probes, s))
        rows = [_cells(line, separator) for line in probes]
        return _shape(path, head.encoding, separator, lines, rows)
    except csv.Error as error:
        raise UserError(f"{path} is not a table of text.") from error


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == SPACES else line
    (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in row]


def _share_of_numbers(lines: Sequence[str], separator: str) -> float:
    cells = [cell for line in lines for cell in _cells(line, separator) if cell]
    return sum(number(cell) is not None for cell in cells) / max(1, len(cells))


def _width(cells: Sequence[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _shape(
    path: Readable, encoding: str, separator: str, lines: list[str], rows: list[list[str]]
) -> Shape:
    check_width(path.name, max(map(_width, rows), default=0))
    if odd := next(filter(_ACCOUNTING.fullmatch, chain(*rows)), None):
        raise UserError(
            f"{path.name} writes a negative number as {odd[:40]}. Save it with a minus sign in "
            "front: in a spreadsheet, give the cells the format General."
        )
    columns = list(zip_longest(*rows, fillvalue=""))
    numbers = [[cell for cell in column if cell and number(cell) is not None] for column in columns]
    numeric = [2 * len(column) > len(rows) for column in numbers]
    if not any(numeric):
        raise UserError(
            f"{path} holds no table of numbers. It needs a row for each sample and a column for "
            "each channel, without thousands separators."
        )
    written = "".join(cell for column in numbers for cell in column)
    if "," in written and "." in written:
        raise UserError(
            f"{path.name} has both commas and points in its numbers. Save it with one decimal "
            "sign, and without thousands separators."
        )
    above: list[tuple[str, list[str]]] = []
    for line in lines[: MAX_TITLE_LINES + 1]:
        cells = _cells(line, separator)
        if _is_samples(cells, numeric):
            break
        above.append((line, cells))
    else:
        raise UserError(f"{path.name} has no row of samples in its first {MAX_TITLE_LINES} lines.")
    written_above = [
        (line, row) for line, row in above if {c.lower() for c in row} - {"", *MISSING}
    ]
    title, labels, units = _heading(path, written_above, numeric)
    width = max(_width(labels), *map(_width, rows))
    check_width(path.name, width)
    cells_in_row = max(width, *map(len, rows))
    return Shape(
        encoding,
        separator,
        any(f"{separator} " in line for line in lines[len(above) :]),
        "," if "," in written else ".",
        len(above),
        cells_in_row,
        title,
        (labels + [""] * width)[:width],
        (units + [""] * width)[:width],
        (numeric + [False] * width)[:width],
    )


def _is_samples(cells: list[str], numeric: list[bool]) -> bool:
    """Return whether a row holds samples. One bad cell does not make it a header."""
    expected = [c for c, is_numeric in zip(cells, numeric, strict=False) if is_numeric and c]
    numbers = [cell for cell in expected if number(cell) is not None]
    if len(numbers) > 2 and (counts_from(0, numbers) or counts_from(1, numbers)):
        return False  # columns that were saved under their numbers
    missing = sum(cell.lower() in MISSING for cell in expected)
    return bool(numbers) and 2 * (len(numbers) + missing) > sum(numeric)


def counts_from(first: int, cells: list[str]) -> bool:
    return cells == [str(first + place) for place in range(len(cells))]


def _are_units(cells: list[str]) -> bool:
    voltage = any(microvolts(cell) for cell in cells if "v" in cell.lower())
    return voltage or {cell.lower() for cell in cells} <= {"", "s", "sec", "ms"}


def _heading(
    path: Readable, above: list[tuple[str, list[str]]], numeric: list[bool]
) -> tuple[str, list[str], list[str]]:
    """Return the title, labels and units. The labels are the last line that spans the table."""
    needed = _width(["x" * is_numeric for is_numeric in numeric])
    labels: list[str] = []
    units: list[str] = []
    title = ""
    for line, cells in reversed(above):
        spans = _width(cells) >= needed and 2 * sum(map(bool, cells)) > sum(numeric)
        remark = sum(":" in cell or "=" in cell for cell in cells) * 2 > _width(cells)
        if labels or not spans or remark:
            title = line + title
        elif not units and _are_units(bare := [cell.strip("[]()-") for cell in cells]):
            units = bare
        else:
            labels = [cells[0].lstrip("%# "), *cells[1:]]
    last = above[-1] if above else ("", [])
    if not labels and sum(map(bool, last[1])) > 1 and not re.search(r"[:=%#]", last[0]):
        raise UserError(
            f"{path.name} has {_width(last[1])} labels above {needed} columns of numbers. Label "
            "each column; if its decimal sign is a comma, save it with semicolons between cells."
        )
    return title, labels, units
