"""When each electrode carried an artefact. The template turns it into SVG."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from rtscreen.events import Artefact, Gap
from rtscreen.values import Array

COLUMNS, ROW = 500, 10  # the drawing's width, and the height of an electrode's row
HEIGHTS = np.array([0, 2, 4, 6, 8])  # of a column's bar, by the share of its time that is taken
KINDS = {
    "gap": "samples lost",
    "flat": "no signal",
    "movement": "movement",
    "muscle": "muscle",
    "pop": "electrode pop",
    "blink": "blink",
    "marked": "marked bad",
    "line": "interference at one frequency",
}  # in the order of drawing


def timeline(
    artefacts: Iterable[Artefact], gaps: Sequence[Gap], electrodes: Sequence[str], seconds: float
) -> dict[str, str]:
    """Return SVG path data for each kind that occurs. Its size does not grow with `seconds`."""
    spans: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for artefact in artefacts:
        span = artefact.start, min(seconds, artefact.start + artefact.seconds)
        for electrode in artefact.channels or electrodes:
            spans[artefact.kind, electrode].append(span)
    for electrode in electrodes:
        spans["gap", electrode] = [
            (gap.start, gap.start + gap.seconds) for gap in gaps if gap.seconds > 0
        ]
    edges = np.linspace(0, seconds, COLUMNS + 1)
    paths = dict.fromkeys(KINDS, "")
    for kind in KINDS:
        for row, electrode in enumerate(electrodes):
            if found := spans.get((kind, electrode)):
                starts, ends = np.array(found).T
                shares = np.diff(_since(starts, edges) - _since(ends, edges)) / edges[1]
                heights = HEIGHTS[np.ceil(shares.round(5).clip(0, 1) * 4).astype(int)]
                heights = heights.clip(0, 1) if kind == "line" else heights
                paths[kind] += "".join(_bars(heights.tolist(), ROW * (row + 1) - (kind != "line")))
    return {kind: path for kind, path in paths.items() if path}


def _since(times: Array, edges: Array) -> Array:
    """Return, for each edge, the summed time since each of the `times` that come before it."""
    times = np.sort(times)
    count = np.searchsorted(times, edges)
    summed: Array = count * edges - np.append(0, times.cumsum())[count]
    return summed


def _bars(heights: list[int], base: int) -> Iterator[str]:
    column = 0
    for height, run in groupby(heights):
        width = len(list(run))
        if height:
            yield f"M{column} {base}h{width}v-{height}h-{width}z"
        column += width
