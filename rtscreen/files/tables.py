"""Reads tables as spreadsheets save them: with any separator, a title above, or empty rows."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rtscreen.decoding import decode
from rtscreen.errors import UserError

SEPARATORS = "\t;,|"
MAX_TITLE_LINES = 200
MAX_TABLE_BYTES = 2**26
MAX_ROWS = 100_000
MAX_CELLS = 5_000_000
FORM_STATUS = "complete?"  # REDCap ends each form with a column of this name, which is left out

Lines = Iterator[tuple[int, list[str]]]  # each row that is not empty: its line number and its cells


class Row(NamedTuple):
    line: int  # counted from 1, for messages
    cells: dict[str, str]  # stripped, by `column_key`; a short row is padded with ""
    headings: Mapping[str, str] = {}  # each column's name as it was typed


def column_key(name: str) -> str:
    """Normalise a column's name: `Subject ID`, `subject_id` and `subject-id` give `subject id`."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """Return the rows under the first line that names every required column."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is larger than a table's limit, {MAX_TABLE_BYTES >> 20} MB.")
    text = str(decode(path.read_bytes()))
    try:
        splits = (split(text, separator) for separator in SEPARATORS)
        return rows_under(path, *find_header(path, splits, required, MAX_TITLE_LINES))
    except csv.Error as error:
        raise UserError(f"{path} is not a table of text. Save it as CSV.") from error


def find_header(
    path: Path, candidates: Iterable[Lines], required: Sequence[str], max_lines: int
) -> tuple[list[str], Lines]:
    """Find the first row that names every required column; return its names and the lines below.

    `candidates` are a workbook's sheets, or one text split at each possible separator. A required
    column may have several names: `id|code`.
    """
    choices = [set(column_key(name).split("|")) for name in required]
    for lines in candidates:
        for _, cells in islice(lines, max_lines):
            names = {column_key(cell) for cell in cells if cell}
            if all(names & choice for choice in choices):
                return cells, lines
    wanted = ", ".join(" or ".join(name.split("|")[:3]) for name in required)
    raise UserError(f"{path} needs a header row with the columns {wanted}.")


def split(text: str, separator: str) -> Lines:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def number(cell: str) -> float | None:
    """Parse a finite number with a decimal point or a decimal comma, or return None."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def rows_under(path: Path, header: list[str], lines: Lines) -> list[Row]:
    keys = [column_key(cell) for cell in header]
    names = ["" if key == FORM_STATUS else key for key in keys]
    headings = dict(zip(names, header, strict=True))
    if doubled := sorted(name for name, count in Counter(names).items() if name and count > 1):
        raise UserError(f"{path} has two columns called {', '.join(doubled)}. Rename one.")
    rows: list[Row] = []
    for line, cells in lines:
        if len(rows) >= min(MAX_ROWS, MAX_CELLS // len(names)):
            raise UserError(
                f"{path} is longer than a table's limit, {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )
        if any(cells[len(names) :]):
            raise UserError(
                f"{path}, line {line}, has more cells than the header. "
                "Put a cell that holds the separator in double quotes."
            )
        if [column_key(cell) for cell in cells] != keys:  # two tables pasted together
            cells += [""] * (len(names) - len(cells))
            named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            rows.append(Row(line, named, headings))
    return rows
