"""The imported column by which a report groups people."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rtscreen.analysis.results import VisitResult
from rtscreen.errors import UserError
from rtscreen.files.tables import column_key, number
from rtscreen.studies.covariates import fact_of
from rtscreen.studies.instruments import instrument_of, is_total

MOST_GROUPS = 8
USUAL = ("diagnosis", "group", "label", "arm", "class")
STRETCH = ("condition", "start", "end")  # these say which part of a recording a cohort takes
UNKNOWN = "not given"


class Grouping(NamedTuple):
    column: str  # empty where everybody is in one group
    of: Callable[[VisitResult], str]


def grouping(visits: Sequence[VisitResult], asked: str | None) -> Grouping:
    """Group by the column asked for; else by diagnosis, a cut-off, or yes and no."""
    columns = {column_key(name): name for visit in visits for name in visit.values}
    if asked is not None:
        if column_key(asked) not in columns:
            known = ", ".join(columns.values()) or "none"
            raise UserError(f"the study has no imported column {asked}. It has: {known}.")
        column = columns[column_key(asked)]
        if found := _by_cutoff(visits, column) or _by_value(visits, column, 1, MOST_GROUPS):
            return found
        raise UserError(
            f"{column} has more than {MOST_GROUPS} different values. Import a column of groups, "
            "and give that with --by."
        )
    others = [name for key, name in columns.items() if key not in STRETCH and not fact_of(key)]
    choices = (
        *(_by_value(visits, columns[key], 2, MOST_GROUPS) for key in USUAL if key in columns),
        *(_by_cutoff(visits, column) for column in others),
        *(_by_value(visits, column, 2, 2) for column in others),
    )
    return next(filter(None, choices), Grouping("", lambda _: "Everybody"))


def _by_value(visits: Sequence[VisitResult], column: str, least: int, most: int) -> Grouping | None:
    spelt = {column_key(v.values.get(column, "")): v.values.get(column, "") for v in visits[::-1]}
    spelt[""] = UNKNOWN
    if not least <= len(spelt) - 1 <= most:
        return None
    return Grouping(column, lambda visit: spelt[column_key(visit.values.get(column, ""))])


def _by_cutoff(visits: Sequence[VisitResult], column: str) -> Grouping | None:
    known = instrument_of(column)
    if not known or known.cutoff is None or not is_total(column, known):
        return None
    if all(number(visit.values.get(column, "")) in (0, 1, None) for visit in visits):
        return None  # yes and no, not scores
    cutoff = known.cutoff

    def of(visit: VisitResult) -> str:
        if (score := number(visit.values.get(column, ""))) is None:
            return UNKNOWN
        return f"{cutoff:g} or more" if score >= cutoff else f"under {cutoff:g}"

    return Grouping(column, of)
