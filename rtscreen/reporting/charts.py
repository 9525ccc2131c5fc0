"""The geometry of the report's charts. The template turns it into SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.wording import clock

MOST_POINTS = 400
MOST_SPECTRA = 4  # more electrodes are shown as their mean
TICK_SECONDS = (5, 10, 30, 60, 120, 300, 600, 1800, 7200)


class Chart(NamedTuple):
    """Positions are shares of the plot's width, and of its height from the top."""

    paths: dict[str, str]  # SVG path data in a 1000 x 1000 box, by name
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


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
    step = next((step for step in TICK_SECONDS if seconds / step <= 8), 86_400)
    ticks = [(t / seconds, clock(t)) for t in range(0, int(seconds) + 1, step)]
    return Chart(paths, ticks, [(0, "1"), (0.5, "0.5"), (1, "0")])


def spectrum(hz: Sequence[float], power: Mapping[str, Sequence[float]]) -> Chart:
    """Chart the power spectrum on a logarithmic scale, from 1 Hz."""
    if len(power) > MOST_SPECTRA:
        power = {f"mean of {len(power)} electrodes": np.mean(list(power.values()), axis=0).tolist()}
    shown = np.array(hz) >= 1
    logs = np.log10(np.maximum(np.array(list(power.values()))[:, shown], 1e-9))
    high = math.ceil(logs.max())
    low = max(high - 5, min(high - 1, math.floor(logs.min())))
    xs = (np.array(hz)[shown] / hz[-1]).tolist()
    rows = (high - logs.clip(low)) / (high - low)
    return Chart(
        {name: _path(xs, row.tolist(), 1) for name, row in zip(power, rows, strict=True)},
        [(f / hz[-1], f"{f} Hz" if f == 10 else str(f)) for f in range(10, int(hz[-1]) + 1, 10)],
        [((high - power) / (high - low), f"{10.0**power:g}") for power in range(low, high + 1)],
    )
