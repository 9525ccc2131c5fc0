"""The figures of a whole study's report: quality, distributions by group, and reliability."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.analysis import plots
from rtscreen.analysis.groups import UNKNOWN, Grouping
from rtscreen.analysis.reliability import Icc, icc, retest_error
from rtscreen.analysis.results import (
    RATIOS,
    Reading,
    VisitResult,
    by_person,
    comparable,
    figure,
    most_usual,
    phase_titles,
    readings,
    repeats,
    too_few,
)
from rtscreen.measures.names import TITLES
from rtscreen.wording import measure_text


class Group(NamedTuple):
    name: str
    size: int
    text: str  # the median, and the quartiles
    strip: plots.Strip


class Distribution(NamedTuple):
    title: str
    note: str
    axis: plots.Axis
    groups: list[Group]


class Reliability(NamedTuple):
    title: str
    people: int
    icc: Icc | None
    error: str  # the test-retest error, or why there is none


class Section(NamedTuple):
    """One phase on one set-up."""

    setup: str
    phase: str
    distributions: list[Distribution]
    reliabilities: list[Reliability]  # none where nobody came twice
    lacking: list[str]  # the measures that nobody has


class Quality(NamedTuple):
    clean: Distribution | None  # seconds, by phase
    electrodes: dict[str, float]  # each one's clean share of the time
    faults: list[tuple[VisitResult, str]]


def quality(visits: Sequence[VisitResult]) -> Quality:
    clean = {
        title: [figure(v.phases[key], "clean_seconds") or 0 for v in visits if key in v.phases]
        for key, title in phase_titles(visits).items()
    }
    shares: dict[str, list[float]] = {}
    for row in (row for visit in visits for row in visit.phases.values()):
        seconds = figure(row, "seconds")
        for column in row if seconds else ():
            if seconds and (name := column.removesuffix("_clean_seconds")) != column:
                shares.setdefault(name, []).append(min(1.0, (figure(row, column) or 0) / seconds))
    return Quality(
        _distribution("Clean seconds", "", "", clean) if clean else None,
        {name: float(np.mean(each)) for name, each in shares.items()},
        [(v, fault) for v in visits if (fault := v.error or v.shortfall)],
    )


def sections(visits: Sequence[VisitResult], grouping: Grouping) -> Iterator[Section]:
    for setup in dict.fromkeys(visit.setup for visit in visits):
        there = [visit for visit in visits if visit.setup == setup]
        for phase, title in phase_titles(there).items():
            section = Section(setup, title, [], [], [])
            for name in TITLES:
                if found := list(readings(there, phase, name)):
                    _add(section, name, found, grouping)
                else:
                    section.lacking.append(TITLES[name].lower())
            if not any(each.people for each in section.reliabilities):
                section.reliabilities.clear()
            if section.distributions:  # a phase without any is among the faults of quality
                yield section


def _add(section: Section, name: str, found: list[Reading], grouping: Grouping) -> None:
    usual = most_usual(found)
    alike = [each for each in found if comparable(each, usual)]
    groups: dict[str, list[float]] = {}
    for first, *_ in by_person(alike).values():
        groups.setdefault(grouping.of(first.visit), []).append(first.value)
    ordered = {key: groups[key] for key in sorted(groups, key=lambda key: (key == UNKNOWN, key))}
    electrodes = usual.electrodes
    note = " ".join(electrodes) if len(electrodes) <= 6 else f"{len(electrodes)} electrodes"
    if others := len(found) - len(alike):
        note += f"; left out, from other electrodes: {others}"
    section.distributions.append(_distribution(TITLES[name], note, name, ordered))
    pairs = repeats(alike, name)
    few = too_few(len(pairs), "people came twice")
    error = few or error_text(name, retest_error(pairs))
    section.reliabilities.append(
        Reliability(TITLES[name], len(pairs), None if few else icc(pairs), error)
    )


def error_text(name: str, error: float) -> str:
    if name in RATIOS:
        return f"a factor of {math.exp(error):.2f}"
    return f"±{change_text(name, error).lstrip('+')}"


def change_text(name: str, change: float) -> str:
    """Word a difference; for a ratio, that of its logarithms."""
    if name in RATIOS:
        return f"×{math.exp(change):.2f}"
    if name == "relative_alpha":
        return f"{100 * change:+z.1f} points"
    return f"{change:+z.2f}" + " Hz" * name.endswith("_hz")


def axis_of(name: str, values: Sequence[float]) -> plots.Axis:
    return plots.axis(values, log=name in RATIOS, percent=name == "relative_alpha")


def _distribution(title: str, note: str, name: str, groups: dict[str, list[float]]) -> Distribution:
    axis = axis_of(name, [value for values in groups.values() for value in values])

    def group(label: str, values: list[float]) -> Group:
        low, median, high = (
            measure_text(name, value, unit=False) if name else f"{value:.0f}"
            for value in np.quantile(values, (0.25, 0.5, 0.75))
        )
        strip = plots.strip(values, axis)
        return Group(
            label, len(values), median + f" ({low} to {high})" * bool(strip.quartiles), strip
        )

    unit = ", Hz" * name.endswith("_hz")
    return Distribution(title + unit, note, axis, [group(*each) for each in groups.items()])
