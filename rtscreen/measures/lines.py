"""Narrow interference lines: finding them, and taking them out of a spectrum.

A rhythm of the brain waxes and wanes, and a line does not. In the alpha band the two cannot be told
apart safely, so nothing there is called a line.
"""

from collections.abc import Sequence

import numpy as np

from rtscreen.events import Artefact
from rtscreen.measures.segments import HZ, SECONDS, Segments
from rtscreen.values import Array

SPAN, FEWEST = 30, 8  # segments: judged together; the fewest clean ones among them
PROMINENCE = 4.0  # times the power on either side
STEADY = 0.4  # the power's variance over its squared mean; that of noise is 1
REACH = 2  # bins to either side that the taper spreads a line over
_BINS = np.flatnonzero((HZ >= 2.5) & (HZ <= 45) & ((HZ < 7.5) | (HZ > 13)))


class Lines:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._moments = np.zeros((2, len(names), len(HZ)))
        self._counts, self._segments = np.zeros(len(names)), 0
        self._start = self._end = 0.0
        self._open: dict[int, tuple[float, float, Array]] = {}  # by bin: start, end, electrodes
        self._ended: list[tuple[int, tuple[float, float, Array]]] = []

    def push(self, segments: Segments) -> None:
        starts, density, clean = segments
        while starts:
            taken = min(SPAN - self._segments, len(starts))
            if not self._segments:
                self._start = starts[0]
            part, self._end = density[:taken], starts[taken - 1] + SECONDS
            self._moments += part.sum(axis=0), np.einsum("seb,seb->eb", part, part)
            self._counts += clean[:taken].sum(axis=0)
            self._segments += taken
            starts, density, clean = starts[taken:], density[taken:], clean[taken:]
            if self._segments == SPAN:
                self._judge()

    @property
    def bins(self) -> list[int]:
        """Every bin in which there has been a line, or is one now."""
        young = np.flatnonzero(self._found().any(axis=0))
        return sorted({*self._open, *(at for at, _ in self._ended), *_BINS[young].tolist()})

    def finish(self) -> list[Artefact]:
        if self._segments < FEWEST:  # too few to tell that a line has stopped
            self._open = {at: (since, self._end, on) for at, (since, _, on) in self._open.items()}
        else:
            self._judge()
        return [
            Artefact(
                round(start, 3),
                round(end - start, 3),
                "line",
                tuple(self._names[row] for row in np.flatnonzero(electrodes).tolist()),
                float(HZ[at]),
            )
            for at, (start, end, electrodes) in (*self._ended, *self._open.items())
        ]

    def _found(self) -> Array:
        mean, square = self._moments / np.maximum(self._counts, 1)[:, None]
        power = mean[:, _BINS]
        below, above = (
            np.minimum(mean[:, _BINS + side * 2], mean[:, _BINS + side * 3]) for side in (-1, 1)
        )
        return (
            (power > PROMINENCE * np.maximum(below, above))
            & (power >= np.maximum(mean[:, _BINS - 1], mean[:, _BINS + 1]))
            & (square[:, _BINS] < (1 + STEADY) * power**2)
            & (self._counts >= FEWEST)[:, None]
        )

    def _judge(self) -> None:
        found, still_open = self._found(), {}
        for column in np.flatnonzero(found.any(axis=0)):
            at = int(_BINS[column])
            start, _, before = self._open.pop(at, (self._start, 0.0, found[:, column]))
            still_open[at] = start, self._end, before | found[:, column]
        self._ended += self._open.items()
        self._open, self._segments = still_open, 0
        self._moments[:], self._counts[:] = 0, 0


def without_lines(spectra: Array, bins: Sequence[int]) -> Array:
    """Bridge each line in (estimates, rows, bins), in the rows whose first estimate shows it."""
    spectra = spectra.copy()
    for at in bins:
        upwards = spectra[0, :, at + 1].sum() > spectra[0, :, at - 1].sum()
        low, high = at - REACH - (not upwards), at + REACH + upwards  # the nearest sound bins
        weights = np.linspace(0, 1, high - low + 1)
        bridge = spectra[..., low, None] ** (1 - weights) * spectra[..., high, None] ** weights
        shown = spectra[0, :, at] > 1.5 * bridge[0, :, at - low]
        spectra[:, shown, low : high + 1] = bridge[:, shown]
    return spectra
