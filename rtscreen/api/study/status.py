"""Who has been recorded and labelled, and who is missing."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from rtscreen.api.study.results import current_visits
from rtscreen.errors import UserError
from rtscreen.studies.readiness import (
    EXPECTED,
    MIN_PEOPLE,
    Readiness,
    label_of,
    label_rule,
    readiness,
)
from rtscreen.studies.study import Study, values_at


class VisitStatus(msgspec.Struct, frozen=True):
    recorded: bool
    take: int | None  # the one that counts
    clean_seconds: float | None  # None also while it is being recorded
    labelled: bool
    needs_repeating: bool
    why: str | None

    def __str__(self) -> str:
        signal = "recording" if self.clean_seconds is None else f"{self.clean_seconds // 1:.0f} s"
        words = [signal if self.recorded else "-", *["REPEAT"] * self.needs_repeating]
        return ", ".join(words + ["labelled"] * self.labelled)


class Status(msgspec.Struct, frozen=True, tag="status", tag_field="type"):
    visits: list[str]
    participants: dict[str, dict[str, VisitStatus]]  # by code, then visit
    withdrawn: int
    readiness: Readiness

    def lines(self) -> Iterator[str]:
        rows = [["participant", *self.visits]]
        rows += [[code, *map(str, own.values())] for code, own in self.participants.items()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        recorded = [v for own in self.participants.values() for v in own.values() if v.recorded]
        yield ""
        yield (
            f"Participants: {len(self.participants)}, and {self.withdrawn} withdrawn. Visits: "
            f"{len(recorded)} recorded, {sum(v.labelled for v in recorded)} of them labelled, "
            f"{sum(v.needs_repeating for v in recorded)} to repeat. Seconds are of clean signal."
        )
        yield from _outlook(self.readiness)


def study_status(
    folder: str | Path,
    *,
    target: str | None = None,
    label: str | None = None,
    precision: float = 0.1,
) -> Status:
    """Return each participant's visits, and how far the study is from being able to validate."""
    if not 0.001 <= precision <= 0.5:
        raise UserError(f"--precision is a share from 0.001 to 0.5, not {precision:g}.")
    study = Study(folder)
    takes = {(take.participant, take.visit): take for take in current_visits(study)}
    values, visits = study.values(), study.visit_names()
    rule = label_rule(study.columns(), values, target, label)
    table: dict[str, dict[str, VisitStatus]] = {}
    ready = set()
    for code in study.participants():
        own = table[code] = {}
        for visit in visits:
            positive = label_of(rule, values_at(values, code, visit))
            labelled = positive is not None
            if (take := takes.get((code, visit))) is None:
                own[visit] = VisitStatus(False, None, None, labelled, False, None)
                continue
            clean, why = take.clean_seconds, take.shortfall
            own[visit] = VisitStatus(True, take.record.number, clean, labelled, bool(why), why)
            if labelled and clean is not None and not why:
                ready.add((code, positive))
    classes = Counter(positive for _, positive in ready)
    outlook = readiness(rule, classes[1], classes[0], precision)
    return Status(visits, table, len(study.withdrawn()), outlook)


def _outlook(state: Readiness) -> Iterator[str]:
    if state.label is None:
        yield "There are no labels yet: `rtscreen study import` takes them; --label names a column."
    else:
        yield (
            f"With a good recording and a label ({state.label}): {state.cases} cases and "
            f"{state.controls} controls."
        )
    verdict = "the study has enough"
    if state.cases_lacking or state.controls_lacking:
        verdict = f"it lacks {state.cases_lacking} cases and {state.controls_lacking} controls"
    yield f"To validate a model takes {MIN_PEOPLE} of each whom it did not train on: {verdict}."
    total = f": {state.people_in_all} people, at the mix so far" if state.people_in_all else ""
    yield (
        f"To know a sensitivity and a specificity near {EXPECTED:.0%} to within "
        f"{100 * state.precision:g} points (95%) takes {state.people_per_class} of each{total}."
    )
