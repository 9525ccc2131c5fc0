"""What is known of each of a study's visits, and which of their values may be compared."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.analysis.reliability import FEWEST_PEOPLE
from rtscreen.reporting.rows import Row
from rtscreen.values import Array

RATIOS = ("theta_beta", "alpha_reactivity")  # compared as logarithms


class VisitResult(NamedTuple):
    participant: str
    visit: str
    values: dict[str, str]  # imported: the person's, and this visit's
    file: str = ""  # within the study; empty for a visit that has only imported values
    date: str = ""  # of a recording that was made in a session
    setup: str = ""  # its device, rate and reference, in words
    phases: dict[str, Row] = {}  # by `condition_key` of the phase
    error: str = ""
    shortfall: str = ""  # why it needs repeating


class Reading(NamedTuple):
    """One measure of one phase of a visit."""

    visit: VisitResult
    value: float
    interval: tuple[float, ...]  # empty where there is none
    electrodes: tuple[str, ...]


def figure(row: Row, column: str) -> float | None:
    value = row.get(column)
    return None if value is None or isinstance(value, str) else value


def readings(visits: Iterable[VisitResult], phase: str, name: str) -> Iterator[Reading]:
    def usable(value: float | None) -> list[float]:
        return [] if value is None or (name in RATIOS and value <= 0) else [value]

    for visit in visits:
        row = visit.phases.get(phase, {})
        for value in usable(figure(row, name)):
            ends = (*usable(figure(row, f"{name}_low")), *usable(figure(row, f"{name}_high")))
            electrodes = tuple(str(row.get(f"{name}_electrodes") or "").split())
            yield Reading(visit, value, ends if len(ends) == 2 else (), electrodes)


def comparable(a: Reading, b: Reading) -> bool:
    """Whether they share their set-up and most of their electrodes."""
    first, second = set(a.electrodes), set(b.electrodes)
    return a.visit.setup == b.visit.setup and 2 * len(first & second) > len(first | second)


def most_usual(found: Sequence[Reading]) -> Reading:
    """Return a reading from the electrodes that most of them have."""
    counts = Counter(each.electrodes for each in found)
    return max(found, key=lambda each: counts[each.electrodes])


def by_person(found: Iterable[Reading]) -> dict[str, list[Reading]]:
    people: dict[str, list[Reading]] = {}
    for each in found:
        people.setdefault(each.visit.participant, []).append(each)
    return people


def repeats(found: Iterable[Reading], name: str) -> Array:
    """Return each person's first two values as (people, 2); of a ratio, their logarithms."""
    pairs = [(own[0].value, own[1].value) for own in by_person(found).values() if len(own) > 1]
    values = np.array(pairs).reshape(-1, 2)
    return np.log(values) if name in RATIOS else values


def too_few(count: int, who: str) -> str:
    """Return why there is no figure, or nothing if there are enough people."""
    return f"Too few {who}: {count} of {FEWEST_PEOPLE}" * (count < FEWEST_PEOPLE)


def phase_titles(visits: Iterable[VisitResult]) -> dict[str, str]:
    titles: dict[str, str] = {}
    for visit in visits:
        for key, row in visit.phases.items():
            titles.setdefault(key, str(row.get("phase") or "Whole recording"))
    return titles
