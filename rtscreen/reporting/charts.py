"""The geometry of the report's charts. The template turns it into SVG."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.events import Measures
from rtscreen.measures.names import BANDS
from rtscreen.values import Array
from rtscreen.wording import clock

MOST_POINTS = 400
MOST_PANELS = 4  # more electrodes are shown by region
REGIONS = {"Front": "Fp|AF|F", "Centre and sides": "FC|FT|C|T|CP|TP", "Back": "P|PO|O|I"}
TICK_SECONDS = (5, 10, 30, 60, 120, 300, 600, 1800, 7200)


class Chart(NamedTuple):
    """Positions are shares of the plot's width, and of its height from the top."""

    paths: dict[str, str]  # SVG path data in a 1000 x 1000 box, by name
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    faint: str = ""  # path data of the lines behind
    shaded: Sequence[tuple[float, float]] = ()


def _path(xs: Sequence[float], ys: Sequence[float], longest_step: float) -> str:
    """Return a line as SVG path data, broken at each step longer than `longest_step`."""
    moves = ["M" if i == 0 or x - xs[i - 1] > longest_step else "L" for i, x in enumerate(xs)]
    points = zip(moves, xs, ys, strict=True)
    return "".join(f"{move}{1e3 * x:.1f} {1e3 * y:.0f}h0" for move, x, y in points)


def time_course(
    courses: Mapping[str, Sequence[tuple[float, float]]], window: float, seconds: float
) -> Chart:
    """Chart the settled scores by time; for a long session, their means over equal spans."""
    span = max(window, seconds / MOST_POINTS)
    paths = {}
    for target, course in courses.items():
        starts, scores = np.array(course).T
        _, place, counts = np.unique(starts // span, return_inverse=True, return_counts=True)
        xs = (np.bincount(place, starts) / counts + window / 2) / seconds
        ys = 1 - np.bincount(place, scores) / counts
        paths[target] = _path(xs.tolist(), ys.tolist(), 1.6 * span / seconds)
    return Chart(paths, time_ticks(seconds), [(0, "1"), (0.5, "0.5"), (1, "0")])


def time_ticks(seconds: float) -> list[tuple[float, str]]:
    step = next((step for step in TICK_SECONDS if seconds / step <= 8), 86_400)
    return [(t / seconds, clock(t)) for t in range(0, int(seconds) + 1, step)]


def spectra(phases: Sequence[Measures]) -> dict[str, Chart]:
    """Chart each region's mean spectrum, with a line for each phase, on one logarithmic scale."""
    names = list(dict.fromkeys(name for phase in phases for name in phase.spectrum))
    if not names:
        return {}
    top = min(BANDS["gamma"][1], max(phase.hz[-1] for phase in phases if phase.spectrum))
    panels = {
        title: [_spectra(phase, group, top) for phase in phases]
        for title, group in _regions(names).items()
    }
    means = [rows.mean(axis=0) for panel in panels.values() for _, rows in panel if len(rows)]
    logs = np.log10(np.fmax(np.hstack(means), 1e-9))
    high = math.ceil(logs.max())
    low = max(high - 5, min(high - 1, math.floor(logs.min())))

    def curve(hz: Array, rows: Array) -> str:
        if not len(rows):
            return ""
        logs = np.log10(np.fmax(rows.mean(axis=0), 1e-9)).clip(low, high)
        return _path((hz / top).tolist(), ((high - logs) / (high - low)).tolist(), 1)

    x_ticks = [(f / top, f"{f:g}") for f, _ in BANDS.values() if f < top - 3] + [(1, f"{top:.0f}")]
    y_ticks = [((high - n) / (high - low), f"{10.0**n:g}") for n in range(low, high + 1)]
    shaded = [(min(1, BANDS[b][0] / top), min(1, BANDS[b][1] / top)) for b in ("theta", "beta")]
    charts = {}
    for title, panel in panels.items():
        hz, rows = panel[0]
        single = rows if len(panel) == 1 and len(rows) > 1 else ()
        paths = {str(i): curve(*phase) for i, phase in enumerate(panel)}
        faint = "".join(curve(hz, row[None]) for row in single)
        charts[title] = Chart(paths, x_ticks, y_ticks, faint, shaded)
    return charts


def _spectra(phase: Measures, names: list[str], top: float) -> tuple[Array, Array]:
    """Return the frequencies, which differ between phases, and the spectra of those measured."""
    hz = np.array(phase.hz)
    rows = np.array([phase.spectrum[name] for name in names if name in phase.spectrum], float)
    shown = (hz >= BANDS["delta"][0]) & (hz <= top)
    return hz[shown], rows[:, shown] if len(rows) else rows


def _regions(names: list[str]) -> dict[str, list[str]]:
    if len(names) <= MOST_PANELS:
        return {name: [name] for name in names}
    groups = {
        region: [name for name in names if re.fullmatch(rf"({rows})(z|\d+)", name)]
        for region, rows in REGIONS.items()
    }
    if 2 * sum(map(len, groups.values())) < len(names):  # most have no place on the head
        groups = {"All": names}
    return {
        f"{region}: " + (" ".join(group) if len(group) <= 4 else f"mean of {len(group)}"): group
        for region, group in groups.items()
        if group
    }
