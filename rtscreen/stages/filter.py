"""The causal band-pass and mains notches."""

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick

from rtscreen.stages.memory import Memory
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array

BLOCK = 64  # samples
SHORT = 700  # samples for each electrode: with few electrodes, a block is mostly overhead


class BandPass(StageSettings, frozen=True, tag="band-pass"):
    """A Butterworth band-pass. Both mains are notched, so a score depends on neither."""

    low_hz: float
    high_hz: float
    order: int = 4
    notches_hz: tuple[float, ...] = (50.0, 60.0)
    notch_quality: float = 20.0

    def sections(self, sfreq: float) -> Array:
        band = scipy.signal.butter(
            self.order, (self.low_hz, self.high_hz), "band", fs=sfreq, output="sos"
        )
        mains = (hz for hz in self.notches_hz if hz < sfreq / 2)
        return np.vstack(
            [
                band,
                *(
                    scipy.signal.tf2sos(*scipy.signal.iirnotch(hz, self.notch_quality, sfreq))
                    for hz in mains
                ),
            ]
        )

    def build(self, electrodes: tuple[str, ...], sfreq: float, memory: Memory) -> "Filter":
        return Filter(self.sections(sfreq), len(electrodes))

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        padding = min(round(3 * sfreq / self.low_hz), signal.shape[1] - 1)
        return scipy.signal.sosfiltfilt(self.sections(sfreq), signal, padlen=padding)


class Filter:
    """A short signal goes through in blocks, each one product of matrices.

    That takes half of sosfilt's time, whose loop is scalar and whose checks are many.
    """

    def __init__(self, sections: Array, electrodes: int) -> None:
        self._sections = sections
        self._state = np.zeros((electrodes, 2 * len(sections)))
        self._matrices: dict[int, Array] = {}

    def reset(self) -> None:
        self._state = np.zeros_like(self._state)

    def push(self, signal: Array) -> Array:
        samples, states = signal.shape[1], self._state.shape[1]
        both = np.concatenate((self._state, signal), axis=1)
        if samples > SHORT * len(signal):
            both = self._through(both)
        else:
            for at in range(0, samples, BLOCK):
                block = both[:, at : at + states + BLOCK]
                size = block.shape[1]
                if size not in self._matrices:
                    self._matrices[size] = self._through(np.eye(size))
                block[:] = block @ self._matrices[size]
        self._state = both[:, samples:]
        return both[:, :samples]

    def _through(self, rows: Array) -> Array:
        """Each row from the state and the input to the output and the next state."""
        state, signal = np.hsplit(rows, [self._state.shape[1]])
        signal, state = scipy.signal.sosfilt(
            self._sections, signal, zi=state.reshape(len(rows), -1, 2).swapaxes(0, 1)
        )
        return np.hstack((signal, state.swapaxes(0, 1).reshape(len(rows), -1)))
