"""The last seconds of every electrode, as a dashboard shows them."""

from collections import deque

import numpy as np
from msgspec.structs import replace

from rtscreen.events import Signal
from rtscreen.features.periodogram import Periodogram
from rtscreen.layout.header import Layout
from rtscreen.measures.names import BANDS
from rtscreen.stages.filter import BandPass
from rtscreen.stages.graph import Graph, GraphSettings, SignalWindow
from rtscreen.stages.timeline import Contiguous

SFREQ, STEP, KEPT = 128.0, 0.5, 4  # the last KEPT windows of STEP seconds are shown
HARMLESS = (None, "mains", "bridged")  # to clean seconds, and so to the bands' shares
THINNING = 2  # only every second sample is sent


class Traces:
    def __init__(self, layout: Layout) -> None:
        band = BandPass(1.0, min(45.0, 0.45 * layout.sfreq))
        electrodes = tuple((name,) for name in layout.names)
        settings = GraphSettings(electrodes, SFREQ, STEP, (band,), settling_seconds=0)
        self._graph = Graph(settings, replace(layout, calibrated=True), every=True)
        self._layout = layout
        self._windows: deque[SignalWindow] = deque(maxlen=KEPT)
        self._battery: float | None = None
        self._next = -1

    def push(self, stretch: Contiguous) -> None:
        """Take more samples. The caller may skip stretches while no dashboard is open."""
        if not len(stretch.samples):
            return
        if stretch.first != self._next:
            self._windows.clear()
        self._windows += self._graph.push(
            stretch._replace(fresh=stretch.fresh or stretch.first != self._next)
        )
        self._next = stretch.first + len(stretch.samples)
        if self._layout.battery is not None:
            self._battery = float(stretch.samples[-1, self._layout.battery])

    def signal(self, faults: list[str | None] | None) -> Signal | None:
        """Build the event. Until there are `faults` to show, each electrode is `checking`."""
        if not self._windows:
            return None
        signal = np.hstack([window.signal for window in self._windows])
        faults = faults or ["checking"] * len(signal)
        good = signal[[fault in HARMLESS for fault in faults]]
        samples = signal.shape[1]
        periodogram = Periodogram(SFREQ, samples, taper=np.hanning(samples), remove_mean=False)
        powers = periodogram.band_powers(periodogram.density(good).sum(axis=0), BANDS.values())
        shares = powers / (powers.sum() or 1.0)
        return Signal(
            traces=signal[:, ::THINNING].round(1).tolist(),
            rms_uv=signal.std(axis=1).round(1).tolist(),
            faults=faults,
            bands=dict(zip(BANDS, shares.round(3).tolist(), strict=True)),
            battery=self._battery,
        )
