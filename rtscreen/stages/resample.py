"""Causal polyphase resampling, from any rate."""

from fractions import Fraction

import numpy as np
from scipy.signal import firwin, upfirdn

from rtscreen.values import Array

HALF_WIDTH = 10  # of the kernel, in samples of the slower rate; also the delay


class Resampler:
    """Output `k` is made of the inputs up to `k * down / up`.

    Each segment's first sample is taken off it. That starts this filter, and every high-pass after
    it, in the steady state of the amplifier's offset, which can be 200 mV.
    """

    def __init__(self, sfreq_in: float, sfreq_out: float) -> None:
        step = Fraction(sfreq_in / sfreq_out).limit_denominator(1000)
        self._up, self._down = step.denominator, step.numerator
        self._kernel = np.ones(1)
        if step != 1:
            slower = max(self._up, self._down)
            kernel = firwin(2 * HALF_WIDTH * slower + 1, 1 / slower, window=("kaiser", 7.0))
            phases = np.pad(kernel, (0, -len(kernel) % self._up)).reshape(-1, self._up)
            # Phases of unequal gain would turn an electrode's slow drift into a tone.
            self._kernel = (phases / phases.sum(axis=0)).ravel()
        self._taps = len(self._kernel) // self._up
        self.reset()

    def reset(self) -> None:
        self._offset: Array | None = None
        self._past: Array | None = None
        self._past_first = 0  # a multiple of `down`, so that upfirdn's phases line up
        self._taken = 0
        self._made = 0

    def inputs_for(self, outputs: int) -> int:
        """How many samples of a segment it takes to make so many outputs."""
        return (outputs - 1) * self._down // self._up + 1

    def push(self, signal: Array) -> Array:
        if not signal.shape[1]:
            return signal
        if self._offset is None:
            self._offset = signal[:, :1].copy()
        self._taken += signal.shape[1]
        signal = signal - self._offset
        if self._up == self._down:
            return signal
        if self._past is not None:
            signal = np.concatenate((self._past, signal), axis=1)
        skipped = self._past_first // self._down * self._up
        made = -(-self._taken * self._up // self._down)
        out = upfirdn(self._kernel, signal, self._up, self._down)
        out = out[:, self._made - skipped : made - skipped]
        first = max(0, self._taken - self._taps) // self._down * self._down
        self._past = signal[:, first - self._past_first :]
        self._past_first, self._made = first, made
        return out
