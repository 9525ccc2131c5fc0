"""Loads a cohort from a table, a study, a BIDS folder or a published data set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen_offline.cohorts import bids, study, table
from rtscreen_offline.cohorts.cohort import Cohort
from rtscreen_offline.cohorts.labels import Wanted
from rtscreen_offline.cohorts.published import dasps, deap, dreamer, eegmat, modma, mumtaz2016

# Each module's `load` returns None for a path that is not in its format.
FORMATS = (table, bids, mumtaz2016, eegmat, modma, dreamer, dasps, deap)


def load_cohort(
    path: str | Path,
    targets: tuple[str, ...],
    overrides: Overrides = NO_OVERRIDES,
    *,
    participant: str | None = None,
    visit: str | None = None,
    condition: str | None = None,
    label: Sequence[str] = (),
    chosen: bool = False,
) -> Cohort:
    """Load a cohort. `label` names each target's column, and any cut-off: `PHQ-9 >= 10`.

    A published data set brings its own targets. If `targets` are `chosen`, it keeps only those.
    """
    path = Path(path)
    if not path.exists():
        raise UserError(f"there is no cohort {path}.")
    wanted = Wanted(targets, overrides, (label,) if isinstance(label, str) else tuple(label))
    if cohort := study.load(path, wanted, visit):
        return cohort.select(participant, condition)
    if visit is not None:
        raise UserError(f"--visit is for a study's folder, and {path} is none. Leave it out.")
    for module in FORMATS:
        if cohort := module.load(path, wanted):
            if wanted.rules and cohort.targets:
                raise UserError(f"{cohort.name} has its own labels, so leave out --label.")
            cohort = _only(cohort, targets) if chosen else cohort
            return cohort.select(participant, condition)
    raise UserError(
        f"{path} is no cohort that rtscreen knows. Give a CSV or xlsx with the columns file, "
        "participant and label, a study, a BIDS folder, or the folder of Mumtaz2016, EEGMAT, "
        "MODMA, DEAP, DREAMER or DASPS."
    )


def _only(cohort: Cohort, names: tuple[str, ...]) -> Cohort:
    if not cohort.targets:
        return cohort
    own = [target.name for target in cohort.targets]
    if unknown := [name for name in names if name.casefold() not in own]:
        raise UserError(
            f"{cohort.name} has no labels of {', '.join(unknown)}. --target can be: "
            f"{', '.join(own)}."
        )
    places = [own.index(name.casefold()) for name in names]
    entries = tuple(replace(e, labels=tuple(e.labels[k] for k in places)) for e in cohort.entries)
    return replace(cohort, entries=entries, targets=tuple(cohort.targets[k] for k in places))
