"""A study as one table, and the data dictionary that goes with it."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from rtscreen.analysis.dictionary import Meaning, describe
from rtscreen.analysis.results import VisitResult
from rtscreen.escaping import cell, printable
from rtscreen.files.tables import number
from rtscreen.reporting.rows import Row, columns
from rtscreen.studies.instruments import instrument_of, is_total

# No code such as 007, and no more digits than the table keeps.
_NUMBER = re.compile(r"(?=.{1,11}$)[-−+]?(0|[1-9][0-9]*)([.,][0-9]+)?")


def study_rows(visits: Sequence[VisitResult]) -> tuple[list[Row], dict[str, Meaning]]:
    """Return a row for each visit and phase, and the meaning of each column, in order."""
    own = [(visit, row) for visit in visits for row in _rows(visit)]
    taken = {name.casefold() for name in columns([row for _, row in own])}
    imported = dict.fromkeys(name for visit in visits for name in visit.values)
    names = {}
    for column in imported:
        name = column
        while name.casefold() in taken or (name != column and name in imported):
            name += "_imported"
        names[column] = name
    numeric = {c: all(_NUMBER.fullmatch(v.values.get(c) or "0") for v in visits) for c in imported}
    rows = [
        {name: _value(visit.values.get(c, ""), numeric[c]) for c, name in names.items()} | row
        for visit, row in own
    ]
    meanings = {name: imported_meaning(column) for column, name in names.items()}
    return rows, {name: meanings.get(name) or describe(name) for name in columns(rows)}


def _rows(visit: VisitResult) -> list[Row]:
    who: Row = {
        "file": visit.file,
        "participant": visit.participant,
        "visit": visit.visit,
        "date": visit.date,
        "equipment": visit.setup,
        "needs_repeating": visit.shortfall,
    }
    return [who | row for row in visit.phases.values()] or [who | {"error": visit.error}]


def _value(text: str, numeric: bool) -> str | float | None:
    """A comma is a decimal comma only in a column of nothing but numbers."""
    return number(text) if _NUMBER.fullmatch(text) and (numeric or "," not in text) else text


def imported_meaning(column: str) -> Meaning:
    known = instrument_of(column)
    if known and is_total(column, known):
        total = f"The total of {known.name}, from {known.low:g} to {known.high:g}"
        return Meaning("imported", "points", total)
    return Meaning("imported", "", f"The imported column {column}")


def write_dictionary(rows: Sequence[Row], meanings: dict[str, Meaning], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("column", "type", "filled", *Meaning._fields))
        for name, meaning in meanings.items():
            values = [value for row in rows if (value := row.get(name)) not in (None, "")]
            kind = "text" if any(isinstance(value, str) for value in values) else "number"
            texts = (name, kind if values else "", str(len(values)), *meaning)
            writer.writerow(cell(printable(text)) for text in texts)
