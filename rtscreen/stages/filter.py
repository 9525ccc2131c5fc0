"""The causal band-pass and mains notches."""

import numpy as np
from scipy.signal import butter, iirnotch, sosfilt, sosfiltfilt, tf2sos

from rtscreen.stages.memory import Memory
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array


class BandPass(StageSettings, frozen=True, tag="band-pass"):
    """A Butterworth band-pass. Both mains are notched, so a score depends on neither."""

    low_hz: float
    high_hz: float
    order: int = 4
    notches_hz: tuple[float, ...] = (50.0, 60.0)
    notch_quality: float = 20.0

    def sections(self, sfreq: float) -> Array:
        band = butter(self.order, (self.low_hz, self.high_hz), "band", fs=sfreq, output="sos")
        mains = (hz for hz in self.notches_hz if hz < sfreq / 2)
        return np.vstack(
            [band, *(tf2sos(*iirnotch(hz, self.notch_quality, sfreq)) for hz in mains)]
        )

    def build(self, electrodes: tuple[str, ...], sfreq: float, memory: Memory) -> "Filter":
        return Filter(self.sections(sfreq), len(electrodes))

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        padding = min(round(3 * sfreq / self.low_hz), signal.shape[1] - 1)
        return sosfiltfilt(self.sections(sfreq), signal, padlen=padding)


class Filter:
    def __init__(self, sections: Array, electrodes: int) -> None:
        self._sections = sections
        self._state = np.zeros((len(sections), electrodes, 2))

    def reset(self) -> None:
        self._state.fill(0)

    def push(self, signal: Array) -> Array:
        if signal.shape[1]:
            signal, self._state = sosfilt(self._sections, signal, zi=self._state)
        return signal
