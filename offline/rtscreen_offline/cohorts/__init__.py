"""Cohorts, as each data set lays them out."""

from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen_offline.cohorts import mumtaz2016, table
from rtscreen_offline.cohorts.cohort import Cohort

LOADERS = (table.load, mumtaz2016.load)  # each returns None for what is not its own


def load_cohort(
    path: str | Path, targets: tuple[str, ...], overrides: Overrides = NO_OVERRIDES
) -> Cohort:
    path = Path(path)
    if not path.exists():
        raise UserError(f"there is no cohort {path}.")
    for load in LOADERS:
        if cohort := load(path, targets, overrides):
            return cohort
    raise UserError(
        f"{path} is no cohort that rtscreen knows. "
        "Give a CSV with the columns file, participant and label."
    )
