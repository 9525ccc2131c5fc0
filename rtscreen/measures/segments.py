"""From the graph's seconds to Welch's segments, each judged clean or not at every electrode."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rtscreen.events import Artefact
from rtscreen.features.periodogram import Periodogram
from rtscreen.layout.header import Layout
from rtscreen.measures.spans import MARKED, Spans
from rtscreen.stages.artefacts import KINDS, SFREQ, TICKS, Detector
from rtscreen.stages.graph import SignalWindow
from rtscreen.stages.resample import HALF_WIDTH
from rtscreen.values import Array

SECONDS = 2  # of a segment; one starts each second
PERIODOGRAM = Periodogram(SFREQ, SECONDS * SFREQ, top_hz=47, remove_mean=False)
HZ = PERIODOGRAM.hz
EDGE = 2  # ticks at either end of a segment, where its taper passes under 0.2% of the power
_TREND = np.linalg.qr(np.vander(np.arange(SECONDS * SFREQ), 2))[0]


class Segments(NamedTuple):
    starts: list[float]
    density: Array  # (segments, electrodes, bins); zero where not clean
    clean: Array  # (segments, electrodes)


class Segmenter:
    """It runs one second behind the graph, since the detector looks that far ahead."""

    def __init__(self, layout: Layout, names: Sequence[str]) -> None:
        self._names = names
        self._detector = Detector(layout.names, layout.reference, calibrated=layout.calibrated)
        self._delay = 0.0 if layout.sfreq == SFREQ else HALF_WIDTH / min(layout.sfreq, SFREQ)
        self._layout_names = layout.names
        self._kept: list[SignalWindow] = []
        self._codes = np.empty((0, len(names), TICKS), np.uint8)  # of the last second judged
        self._spans: Spans | None = None

    def push(self, windows: list[SignalWindow]) -> tuple[list[Artefact], Segments | None]:
        """Take the next seconds of an unbroken signal."""
        windows = self._kept + windows
        self._kept = windows[-2:]
        if len(windows) < 3:
            return [], None
        signal = np.concatenate([window.signal for window in windows], axis=1)
        codes = self._detector.judge(signal)
        for second, window in zip(codes, windows[1:], strict=False):
            if window.faults:  # the headset's own word, or the user's
                faults = np.array([window.faults.get(name, "") for name in self._layout_names])
                second[faults != ""] = 1 + KINDS.index("flat")
                second[faults == "marked"] = MARKED
        self._spans = self._spans or Spans(self._names, windows[1].start - self._delay)
        artefacts = self._spans.push(codes)
        first = 1 - len(self._codes)
        codes, self._codes = np.concatenate((self._codes, codes)), codes[-1:].copy()
        if len(codes) < SECONDS:
            return artefacts, None
        clean = ~np.asarray(codes[:-1, :, EDGE:].any(axis=2) | codes[1:, :, :-EDGE].any(axis=2))
        clean[[window.reason == "rate" for window in windows[first + 1 : -1]]] = False
        views = sliding_window_view(signal[:, first * SFREQ : -SFREQ], SECONDS * SFREQ, axis=1)
        segments = views[:, ::SFREQ].swapaxes(0, 1)[clean]
        segments -= segments @ _TREND @ _TREND.T  # an amplifier's drift would leak into delta
        density = np.zeros((*clean.shape, len(HZ)))
        density[clean] = PERIODOGRAM.density(segments.astype(np.float32))
        return artefacts, Segments([w.start for w in windows[first:-2]], density, clean)

    def close(self) -> list[Artefact]:
        """End the unbroken signal, and return the spans that were open."""
        spans, self._spans = self._spans, None
        self._kept, self._codes = [], self._codes[:0]
        return spans.close() if spans else []
