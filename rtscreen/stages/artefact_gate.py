"""The artefact detector as a model's gate, which cannot wait for the second after a window."""

from collections.abc import Sequence

import numpy as np

from rtscreen.layout.header import Layout
from rtscreen.stages.artefacts import KINDS, SFREQ, TICKS, Detector
from rtscreen.stages.filter import BandPass, Filter
from rtscreen.stages.resample import Resampler
from rtscreen.values import Array


class ArtefactGate:
    """It reads the raw signal, since a model's own filter may hide an artefact and not remove it.

    A window is mirrored at its ends. Mains would not survive that smoothly, so it is notched first.
    """

    def __init__(self, names: Sequence[str], layout: Layout) -> None:
        self._resampler = Resampler(layout.sfreq, SFREQ)
        self._filter = Filter(BandPass(0.2, 45.0, order=2).sections(SFREQ), len(names))
        self._detector = Detector(names, layout.reference, calibrated=layout.calibrated)

    def reset(self) -> None:
        self._resampler.reset()
        self._filter.reset()

    def faults(self, raw: Array) -> list[str | None]:
        """Name each electrode's artefact in the next window, (electrodes, samples)."""
        signal = self._filter.push(self._resampler.push(raw))
        count = signal.shape[1]
        mirrored = np.pad(signal, ((0, 0), (SFREQ, SFREQ + -count % SFREQ)), "reflect")
        codes = np.hstack(list(self._detector.judge(mirrored)))[:, : count * TICKS // SFREQ]
        return [KINDS[row[row > 0].min() - 1] if row.any() else None for row in codes]
