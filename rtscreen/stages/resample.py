"""Causal polyphase resampling, from any rate."""

from fractions import Fraction

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick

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
            kernel = scipy.signal.firwin(
                2 * HALF_WIDTH * slower + 1, 1 / slower, window=("kaiser", 7.0)
            )
            phases = np.pad(kernel, (0, -len(kernel) % self._up)).reshape(-1, self._up)
            # Phases of unequal gain would turn an electrode's slow drift into a tone.
            self._kernel = (phases / phases.sum(axis=0)).ravel()
        self._taps = len(self._kernel) // self._up
        # At simple ratios a matrix product is several times faster than upfirdn's scalar loop.
        self._matrix = self._banded() if step != 1 and self._down <= 2 * self._taps else None
        self.reset()

    def _banded(self) -> Array:
        """(a block's inputs, lags, a block's outputs): its share in its own and later blocks."""
        repeats = max(1, round(self._taps / 3 / self._down))
        width = repeats * self._down
        lags = -(-self._taps // width) + 1
        inputs, lag, outputs = np.ogrid[:width, :lags, : repeats * self._up]
        tap = outputs * self._down + (lag * width - inputs) * self._up
        return np.where(
            (tap >= 0) & (tap < len(self._kernel)), self._kernel.take(tap, mode="clip"), 0
        )

    def _filter(self, signal: Array) -> Array:
        if self._matrix is None:
            return scipy.signal.upfirdn(self._kernel, signal, self._up, self._down)
        width, lags, outputs = self._matrix.shape
        shares = signal.reshape(-1, width) @ self._matrix.swapaxes(0, 1)
        shares = shares.reshape(lags, len(signal), -1)
        for lag in range(1, lags):
            shares[0, :, lag * outputs :] += shares[lag, :, : -lag * outputs]
        return shares[0]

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
        if self._up == self._down:
            return signal - self._offset
        kept = 0 if self._past is None else self._past.shape[1]
        end = kept + signal.shape[1]
        width = 1 if self._matrix is None else len(self._matrix)
        joined = np.empty((len(signal), end + -end % width))
        joined[:, :kept], joined[:, end:] = 0 if self._past is None else self._past, 0
        np.subtract(signal, self._offset, out=joined[:, kept:end])
        skipped = self._past_first // self._down * self._up
        made = -(-self._taken * self._up // self._down)
        out = self._filter(joined)[:, self._made - skipped : made - skipped]
        first = max(0, self._taken - self._taps) // self._down * self._down
        self._past = joined[:, first - self._past_first : end]
        self._past_first, self._made = first, made
        return out
