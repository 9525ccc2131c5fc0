"""MODMA's three-electrode set: `<8 digits>_still.txt`, in raw counts, beside an Excel sheet."""

import re
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.files.sheet import read_sheet
from rtscreen.files.tables import Row
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.from_rows import listed
from rtscreen_offline.cohorts.labels import Wanted

NAME = re.compile(r"(\d{8})_still\.txt", re.IGNORECASE)
SPAN = (0.0, 500.0)  # seconds; the depression paper takes this much of each recording
CREDIT = "MODMA, Lanzhou University: resting EEG from three electrodes, under its own licence."


def load(path: Path, wanted: Wanted) -> Cohort | None:
    files = {m[1]: file for file in sorted(path.glob("*")) if (m := NAME.fullmatch(file.name))}
    if not files:
        return None
    sheets = [sheet for sheet in path.glob("*.xlsx") if not sheet.name.startswith("~$")]
    if len(sheets) != 1:
        raise UserError(f"{path} must hold MODMA's one xlsx of labels; it holds {len(sheets)}.")
    rows = [row for row in read_sheet(sheets[0], ("subject id", "type")) if row.cells["subject id"]]
    if "depression" not in wanted.targets:  # `type` is the diagnosis of depression
        rows = [Row(n, {k: v for k, v in cells.items() if k != "type"}) for n, cells, _ in rows]
    elif len(wanted.targets) > 1:
        rows = [Row(n, cells | {"depression": cells["type"]}) for n, cells, _ in rows]

    def person(row: Row) -> str:
        return row.cells["subject id"].zfill(8)  # a spreadsheet drops the leading zero

    def entries_of(row: Row) -> list[Entry]:
        file = files.get(person(row), path / f"{person(row)}_still.txt")
        return [Entry(file, person(row), (), wanted.overrides, span=SPAN)]

    unlisted = [files[code].name for code in sorted(files.keys() - set(map(person, rows)))]
    left_out = tuple(f"{name} has no row in {sheets[0].name}." for name in unlisted)
    cohort = Cohort("modma", (), CREDIT, condition="rest, eyes closed", left_out=left_out)
    return listed(cohort, rows, wanted, entries_of)
