"""The causal band-pass and mains notches."""

from typing import Annotated

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick
from msgspec import Meta

from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array


class BandPass(StageSettings, frozen=True, tag="band-pass"):
    """A Butterworth band-pass. It notches both 50 and 60 Hz, so a score depends on neither."""

    low_hz: float
    high_hz: float
    order: Annotated[int, Meta(ge=1, le=16)] = 4
    notches_hz: tuple[float, ...] = (50.0, 60.0)
    notch_quality: float = 20.0

    def sections(self, sfreq: float) -> Array:
        """Design the filter, as second-order sections."""
        edges = (self.low_hz, self.high_hz)
        band = scipy.signal.butter(self.order, edges, "band", fs=sfreq, output="sos")
        mains = [hz for hz in self.notches_hz if hz < sfreq / 2]
        notches = (scipy.signal.iirnotch(hz, self.notch_quality, sfreq) for hz in mains)
        return np.vstack((band, *map(np.hstack, notches)))

    def build(
        self, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState
    ) -> "Filter":
        return Filter(self.sections(sfreq), len(electrodes))

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        padding = min(round(3 * sfreq / self.low_hz), signal.shape[1] - 1)
        return scipy.signal.sosfiltfilt(self.sections(sfreq), signal, padlen=padding)


class Filter:
    """Applies second-order sections, and carries their state from one chunk to the next."""

    def __init__(self, sections: Array, electrodes: int) -> None:
        self._sections = sections
        self._state = np.zeros((len(sections), electrodes, 2))

    def reset(self) -> None:
        self._state = np.zeros_like(self._state)

    def push(self, signal: Array) -> Array:
        if signal.size:
            signal, self._state = scipy.signal.sosfilt(self._sections, signal, zi=self._state)
        return signal
