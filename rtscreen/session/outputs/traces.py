"""The last seconds of every electrode, as a dashboard shows them."""

from collections import deque

import numpy as np
from msgspec.structs import replace

from rtscreen.events import Signal
from rtscreen.features.extractor import BANDS
from rtscreen.layout.header import Layout
from rtscreen.stages.filter import BandPass
from rtscreen.stages.graph import Graph, GraphSettings, SignalWindow
from rtscreen.stages.timeline import Contiguous

SFREQ, STEP, KEPT = 128.0, 0.5, 4
THINNING = 2


class Traces:
    def __init__(self, layout: Layout) -> None:
        band = BandPass(1.0, min(45.0, 0.45 * layout.sfreq))
        electrodes = tuple((name,) for name in layout.names)
        settings = GraphSettings(electrodes, SFREQ, STEP, (band,), settling_seconds=0)
        self._graph = Graph(settings, replace(layout, calibrated=True), every=True)
        self._layout = layout
        self._cuts: deque[SignalWindow] = deque(maxlen=KEPT)
        self._battery: float | None = None
        self._next = -1

    def push(self, run: Contiguous) -> None:
        """Runs may be left out while nobody watches."""
        if not len(run.samples):
            return
        if run.first != self._next:
            self._cuts.clear()
        self._cuts += self._graph.push(run._replace(fresh=run.fresh or run.first != self._next))
        self._next = run.first + len(run.samples)
        if self._layout.battery is not None:
            self._battery = float(run.samples[-1, self._layout.battery])

    def signal(self, faults: list[str | None] | None) -> Signal | None:
        """`faults` are the fit check's; until there are some, each electrode is `checking`."""
        if not self._cuts:
            return None
        signal = np.hstack([cut.signal for cut in self._cuts])
        faults = faults or ["checking"] * len(signal)
        good = signal[[fault is None for fault in faults]]
        power = (np.abs(np.fft.rfft(good * np.hanning(good.shape[1]))) ** 2).sum(axis=0)
        hz = np.fft.rfftfreq(good.shape[1], 1 / SFREQ)
        bands = {
            name: power[(hz >= low) & (hz < high)].sum() for name, (low, high) in BANDS.items()
        }
        total = sum(bands.values()) or 1.0
        return Signal(
            traces=signal[:, ::THINNING].round(1).tolist(),
            rms_uv=signal.std(axis=1).round(1).tolist(),
            faults=faults,
            bands={name: round(float(value / total), 3) for name, value in bands.items()},
            battery=self._battery,
        )
