"""A CSV cohort, with the columns `file`, `participant` and `label`."""

import csv
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.layout.header import Overrides
from rtscreen_offline.cohorts.cohort import Cohort, Entry

COLUMNS = ("file", "participant", "label")


def load(path: Path, targets: tuple[str, ...], overrides: Overrides) -> Cohort | None:
    if path.suffix.lower() != ".csv":
        return None
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    if not rows or not set(COLUMNS) <= set(rows[0]):
        raise UserError(f"{path} needs the columns {', '.join(COLUMNS)}.")
    entries = tuple(
        Entry(path.parent / row["file"], row["participant"], (int(row["label"]),), overrides)
        for row in rows
    )
    return Cohort(path.stem, entries)
