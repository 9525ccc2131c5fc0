"""Importing a sheet of participants' or visits' values."""

from pathlib import Path

import msgspec

from rtscreen.errors import UserError
from rtscreen.files.tables import number
from rtscreen.layout.remarks import some_of
from rtscreen.studies.importing import Sheet, read_rows
from rtscreen.studies.records import Imported
from rtscreen.studies.study import Study, Values


class Overwritten(msgspec.Struct, frozen=True):
    participant: str
    visit: str  # empty for a value of the person
    column: str
    old: str
    new: str

    def __str__(self) -> str:
        place = ", ".join(filter(None, (self.participant, self.visit, self.column)))
        return f"{place}: {self.old} -> {self.new}"


class Import(msgspec.Struct, frozen=True, tag="import", tag_field="type"):
    added: int  # values
    unchanged: int
    overwritten: list[Overwritten]
    columns: list[str]
    visits: list[str]
    new_participants: list[str]
    withdrawn_lines: list[int]  # left out

    def lines(self) -> list[str]:
        where = f"at {', '.join(self.visits)}" if self.visits else "as holding at every visit"
        lines = [
            f"Values: {self.added} new, {len(self.overwritten)} overwritten, "
            f"{self.unchanged} as before.",
            *map(str, self.overwritten),
            f"Read {some_of(self.columns) if self.columns else 'nothing'}, {where}.",
        ]
        if new := self.new_participants:
            lines.append(f"New to the study: {some_of(new)}.")
        if gone := list(map(str, self.withdrawn_lines)):
            lines.append(f"Left out, as those people have withdrawn: line {some_of(gone)}.")
        return lines


def study_import(
    folder: str | Path,
    sheet: str | Path,
    *,
    visit: str | None = None,
    prefix: str = "",
    new_participant: bool = False,
    overwrite: bool = False,
) -> Import:
    """Import every value of a CSV or xlsx sheet, or none. An empty cell changes nothing."""
    study = Study(folder)
    rows = read_rows(Path(sheet))
    with study.register.locked():
        read = Sheet(study, rows, visit, prefix, new_participant)
        if read.problems:
            raise UserError("\n".join([f"nothing was imported from {sheet}.", *read.problems]))
        stored, overwritten, unchanged = study.given_values(), [], 0
        changed: Values = {code: {} for code in read.new_people}
        for (code, when, name), (value, _) in read.cells.items():
            old = stored.get(code, {}).get(when, {}).get(name)
            if old is not None and _same(old, value):
                unchanged += 1
                continue
            if old is not None:
                overwritten.append(Overwritten(code, when, name, old, value))
            changed.setdefault(code, {}).setdefault(when, {})[name] = value
        if overwritten and not overwrite:
            head = f"nothing was imported, since {sheet} would overwrite these values."
            remedy = "Mend the sheet, or give --overwrite."
            raise UserError("\n".join([head, *map(str, overwritten), remedy]))
        if changed:
            study.change(Imported(changed))
    return Import(
        len(read.cells) - unchanged - len(overwritten),
        unchanged,
        overwritten,
        list(dict.fromkeys(name for _, _, name in read.cells)),
        list(dict.fromkeys(when for _, when, _ in read.cells if when)),
        read.new_people,
        read.withdrawn,
    )


def _same(old: str, new: str) -> bool:
    return old.casefold() == new.casefold() or (number(old) == number(new) is not None)
