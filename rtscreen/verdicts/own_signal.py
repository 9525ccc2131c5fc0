"""Whether the signal is still like the one that a person's own model was calibrated on.

A window is described by its size and by its covariance at 4-27 Hz. The mean of the last few is
compared with the calibration's two conditions, and with every state between them.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from rtscreen.bundle.manifest import OwnSignal
from rtscreen.features.tangent import TANGENT, BandCovariances, Triangle
from rtscreen.stages.graph import GraphSettings
from rtscreen.values import Array

RECENT = 5  # windows
LASTING, PASSING = 1.0, 1.0  # allowed distances, in spreads: of a long mean, and more for a window
SIZE_MARGIN = float(np.log(2.5))


class _Describer:
    def __init__(self, graph: GraphSettings) -> None:
        settings = BandCovariances(((4.0, 27.0),))
        self._extract = settings.build(graph.names, graph.sfreq, graph.samples)
        self._triangle = Triangle(len(graph.names))

    def __call__(self, signals: Array) -> tuple[Array, Array, Array]:
        """Return each window's tangent vector, which of its pairs are good, and its log size."""
        rms = signals.std(axis=2)
        sizes = [np.log(np.median(row[row > 0])) for row in rms]
        return self._extract(signals)[TANGENT], self._triangle.both(rms > 0), np.array(sizes)


def own_signal(graph: GraphSettings, conditions: Sequence[Array]) -> OwnSignal:
    """Describe a calibration, given each condition's (windows, electrodes, samples)."""
    centres, squares, sizes = [], [], []
    for tangent, good, size in map(_Describer(graph), conditions):
        centres.append(tangent.sum(axis=0) / np.maximum(good.sum(axis=0), 1))
        squares.append((((tangent - centres[-1]) * good) ** 2).sum(axis=1))
        sizes.append(float(np.median(size)))
    first, second = (tuple(centre.round(4).tolist()) for centre in centres)
    spread = float(np.sqrt(np.concatenate(squares).mean()))
    return OwnSignal((first, second), spread, (min(sizes), max(sizes)))


class OwnSignalCheck:
    def __init__(self, graph: GraphSettings, own: OwnSignal) -> None:
        self._describe, self._own = _Describer(graph), own
        self._first, self._second = np.array(own.centres)
        self._offsets: deque[Array] = deque(maxlen=RECENT)
        self._sizes: deque[float] = deque(maxlen=RECENT)

    def unlike(self, signal: Array) -> bool:
        """Take the next usable window, (electrodes, samples), and judge the signal so far."""
        (tangent,), (good,), (size,) = self._describe(signal[None])
        offset, line = (tangent - self._first) * good, (self._second - self._first) * good
        offset -= line * np.clip(offset @ line / (line @ line + 1e-12), -0.5, 1.5)
        self._offsets.append(offset)
        self._sizes.append(size)
        limit = self._own.spread * (LASTING + PASSING / np.sqrt(len(self._offsets)))
        low, high = self._own.sizes
        sized = low - SIZE_MARGIN <= np.mean(self._sizes) <= high + SIZE_MARGIN
        return not sized or bool(np.linalg.norm(np.mean(self._offsets, axis=0)) > limit)
