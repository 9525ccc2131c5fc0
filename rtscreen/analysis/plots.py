"""The geometry of the study's plots, in a box of 1000 x 1000. The templates turn it into SVG."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

MOST_DOTS = 300  # of a group; more are shown by as many quantiles
FEWEST_FOR_QUARTILES = 5
GOLDEN = (5**0.5 - 1) / 2  # spreads dots evenly over a strip's height


class Axis(NamedTuple):
    low: float
    high: float
    log: bool
    ticks: list[tuple[float, str]]  # each one's share of the axis, and its label

    def share(self, value: float) -> float:
        return ((math.log(value) if self.log else value) - self.low) / (self.high - self.low)


class Strip(NamedTuple):
    """One group's values along an axis."""

    dots: str  # SVG path data
    quartiles: tuple[float, ...]  # as shares of the axis; none for too few people


def axis(values: Sequence[float], *, log: bool = False, percent: bool = False) -> Axis:
    """Return an axis that holds the values with a margin, and has a few round ticks."""
    scale: Callable[[float], float] = math.log if log else float
    low, high = scale(min(values)), scale(max(values))
    margin = 0.08 * (high - low) or 0.1 * abs(high) or 1.0
    span = Axis(low - margin, high + margin, log, [])
    first, last = (math.exp(end) if log else end for end in span[:2])
    if log and last / first > 8:
        powers = range(math.floor(math.log10(first)), math.ceil(math.log10(last)) + 1)
        steps = (1, 2, 5) if last / first < 100 else (1,)
        marks = [step * 10.0**power for power in powers for step in steps]
    else:
        unit = 10.0 ** math.floor(math.log10((last - first) / 5))
        step = next(unit * size for size in (1, 2, 5, 10) if (last - first) / (unit * size) <= 5)
        marks = [step * n for n in range(math.ceil(first / step), math.floor(last / step) + 1)]
    return span._replace(
        ticks=[
            (span.share(mark), f"{100 * mark:z.6g}%" if percent else f"{mark:z.6g}")
            for mark in marks
            if first <= mark <= last
        ]
    )


def strip(values: Sequence[float], along: Axis) -> Strip:
    shares = np.sort([along.share(value) for value in values])
    enough = len(shares) >= FEWEST_FOR_QUARTILES
    quartiles = tuple(np.quantile(shares, (0.25, 0.5, 0.75)).tolist()) if enough else ()
    if len(shares) > MOST_DOTS:
        shares = np.quantile(shares, np.linspace(0, 1, MOST_DOTS))
    heights = 200 + 600 * ((0.5 + GOLDEN * np.arange(len(shares))) % 1)
    dots = "".join(f"M{1e3 * x:.0f} {y:.0f}h0" for x, y in zip(shares, heights, strict=True))
    return Strip(dots, quartiles)
