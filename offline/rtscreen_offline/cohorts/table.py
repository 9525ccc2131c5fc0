"""A site's own cohort: a CSV or xlsx with the columns `file`, `participant` and `label`."""

from pathlib import Path
from unicodedata import normalize

from rtscreen.errors import UserError
from rtscreen.files.sheet import SUFFIXES, read_sheet
from rtscreen.files.tables import Row, column_key, number
from rtscreen.participants import identity
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.from_rows import listed
from rtscreen_offline.cohorts.labels import Wanted
from rtscreen_offline.cohorts.participants import check_owner

NAME = "cohort.csv"  # a folder that holds it stands for it


def load(path: Path, wanted: Wanted) -> Cohort | None:
    table = path / NAME if path.is_dir() else path
    if not table.is_file() or table.suffix.lower() not in SUFFIXES:
        return None
    spellings: dict[tuple[str, str], str] = {}

    def text(row: Row, column: str) -> str:
        """Return a cell as it was first spelt: one trial in two folds would be a leak."""
        cell = row.cells.get(column, "")
        key = column_key(normalize("NFKC", cell))
        return spellings.setdefault((column, key.lstrip("0") if key.isdecimal() else key), cell)

    def entries_of(row: Row) -> list[Entry]:
        person = row.cells["participant"]
        given = {"file": row.cells["file"], "participant": identity(person)}
        if empty := [name for name, cell in given.items() if not cell]:
            raise UserError(f"it has no {' and no '.join(empty)}.")
        file = table.parent / Path(row.cells["file"].replace("\\", "/")).expanduser()
        try:
            check_owner(file, person)
        except ValueError as error:
            raise UserError("its file has a character that no file name here can have.") from error
        trial, condition = text(row, "trial"), text(row, "condition")
        return [Entry(file, person, (), wanted.overrides, trial, condition, span=span_of(row))]

    name = path.resolve().name if path.is_dir() else path.stem
    return listed(Cohort(name, ()), read_sheet(table, ("file", "participant")), wanted, entries_of)


def span_of(row: Row) -> tuple[float, float] | None:
    cells = row.cells.get("start", ""), row.cells.get("end", "")
    if not any(cells):
        return None
    start, end = number(cells[0] or "0"), number(cells[1]) if cells[1] else float("inf")
    if start is None or end is None or not 0 <= start < end:
        raise UserError("its start and end must be seconds into the file, the start the earlier.")
    return start, end
