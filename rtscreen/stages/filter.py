"""The causal band-pass and mains notches."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from rtscreen.stages.design import butterworth, notch
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array

BLOCK = 64  # samples


class BandPass(StageSettings, frozen=True, tag="band-pass"):
    """A Butterworth band-pass. Both mains are notched, so a score depends on neither."""

    low_hz: float
    high_hz: float
    order: Annotated[int, Meta(ge=1, le=16)] = 4
    notches_hz: tuple[float, ...] = (50.0, 60.0)
    notch_quality: float = 20.0

    def sections(self, sfreq: float) -> Array:
        mains = (notch(hz, self.notch_quality, sfreq) for hz in self.notches_hz if hz < sfreq / 2)
        return np.vstack((butterworth(self.order, self.low_hz, self.high_hz, sfreq), *mains))

    def build(self, electrodes: tuple[str, ...], sfreq: float, memory: FittedState) -> "Filter":
        return Filter(self.sections(sfreq), len(electrodes))

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        return both_ways(self.sections(sfreq), signal, round(3 * sfreq / self.low_hz))


class Filter:
    """sosfilt as products of matrices: quicker on a full cap, slower on a long signal of three.

    A matrix takes a row of the state and a block's inputs to its outputs and the next state.
    """

    def __init__(self, sections: Array, electrodes: int) -> None:
        self._state = np.zeros((electrodes, 2 * len(sections)))
        *states, value = np.eye(2 * len(sections) + 1)
        for at, (b0, b1, b2, _, a1, a2) in zip(range(0, len(states), 2), sections, strict=True):
            out = b0 * value + states[at]  # the transposed direct form II
            states[at : at + 2] = b1 * value - a1 * out + states[at + 1], b2 * value - a2 * out
            value = out
        self._matrices = {1: np.column_stack((value, *states))}

    def reset(self) -> None:
        self._state = np.zeros_like(self._state)

    def push(self, signal: Array) -> Array:
        samples, states = signal.shape[1], self._state.shape[1]
        both = np.concatenate((self._state, signal), axis=1)
        for at in range(0, samples, BLOCK):
            block = both[:, at : at + states + BLOCK]
            block[:] = block @ self._matrix(block.shape[1] - states)
        self._state = both[:, samples:]
        return both[:, :samples]

    def _matrix(self, samples: int) -> Array:
        if samples not in self._matrices:
            step = self._matrices[1]
            rows = np.eye(len(step) - 1 + samples)
            for at in range(samples):
                rows[:, at : at + len(step)] @= step
            self._matrices[samples] = rows
        return self._matrices[samples]


def both_ways(sections: Array, signal: Array, padding: int) -> Array:
    """sosfiltfilt, for a band-pass: without its first sample, a pass starts in the steady state."""
    samples = signal.shape[1]
    padding = min(padding, samples - 1)
    signal = np.pad(signal, ((0, 0), (padding, padding)), "reflect", reflect_type="odd")
    for _ in range(2):
        signal = Filter(sections, len(signal)).push(signal - signal[:, :1])[:, ::-1]
    return signal[:, padding : padding + samples]
