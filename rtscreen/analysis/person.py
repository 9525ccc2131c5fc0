"""The figures of one participant's report: each measure over the visits, and among the others."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtscreen.analysis import plots
from rtscreen.analysis.overview import axis_of, change_text, error_text
from rtscreen.analysis.reliability import retest_error
from rtscreen.analysis.results import (
    RATIOS,
    Reading,
    VisitResult,
    by_person,
    comparable,
    readings,
    repeats,
    too_few,
)
from rtscreen.measures.names import TITLES
from rtscreen.wording import measure_text


class Point(NamedTuple):
    visit: str
    value: str
    share: float | None  # of the axis; None where the visit has no value
    interval: tuple[float, ...] = ()  # likewise
    place: str = ""  # among the other people
    change: str = ""  # since the first visit that it can be compared with
    exceeds: bool | None = None  # the test-retest error; None where it is not judged


class Course(NamedTuple):
    title: str
    axis: plots.Axis
    others: plots.Strip | None
    size: int  # of the other people
    points: list[Point]


def courses(
    own: Sequence[VisitResult], rest: Sequence[VisitResult], phase: str
) -> Iterator[Course]:
    """`rest` are the other people's visits. The person adds nothing to their own yardstick."""
    for name, title in TITLES.items():
        if not (mine := list(readings(own, phase, name))):
            continue
        theirs = list(readings(rest, phase, name))
        peers = _firsts([each for each in theirs if comparable(each, mine[-1])])
        shown = [] if too_few(len(peers), "") else peers
        ends = [end for each in mine for end in each.interval]
        axis = axis_of(name, [*shown, *ends, *(each.value for each in mine)])
        by_visit = {each.visit.visit: _point(name, each, mine, theirs, axis) for each in mine}
        points = [
            by_visit.get(v.visit)
            or Point(v.visit, str(v.phases[phase].get(f"{name}_reason") or ""), None)
            for v in own
            if phase in v.phases
        ]
        yield Course(title, axis, plots.strip(shown, axis) if shown else None, len(peers), points)


def _firsts(found: list[Reading]) -> list[float]:
    return [first.value for first, *_ in by_person(found).values()]


def _point(
    name: str, now: Reading, mine: list[Reading], theirs: list[Reading], axis: plots.Axis
) -> Point:
    alike = [each for each in theirs if comparable(each, now)]
    peers = _firsts(alike)
    below = sum(value < now.value for value in peers)
    place = too_few(len(peers), "others") or f"Above {below} of {len(peers)}"
    interval = tuple(map(axis.share, now.interval))
    point = Point(
        now.visit.visit, measure_text(name, now.value), axis.share(now.value), interval, place
    )
    if now is mine[0]:
        return point
    if (first := next((each for each in mine if comparable(each, now)), now)) is now:
        return point._replace(change="Not compared: another set-up, or other electrodes.")
    change = math.log(now.value / first.value) if name in RATIOS else now.value - first.value
    text = change_text(name, change) + f" since {first.visit.visit}" * (first is not mine[0])
    pairs = repeats(alike, name)
    if few := too_few(len(pairs), "repeats"):
        return point._replace(change=f"{text}, not judged. {few}")
    error = retest_error(pairs)
    exceeds = abs(change) > error
    verdict = "exceeds" if exceeds else "within"
    return point._replace(change=f"{text}: {verdict} {error_text(name, error)}", exceeds=exceeds)
