"""Causal polyphase resampling, from any rate."""

from fractions import Fraction

import numpy as np

from rtscreen.values import Array

HALF_WIDTH = 10  # of the kernel, in samples of the slower rate; also the delay
GROUP = 25  # outputs that share a matrix, which is then about half zeros


class Resampler:
    """Output `k` is made of the inputs up to `k * down / up`.

    It is upfirdn as products of matrices, which are quicker than its scalar loop. The phases repeat
    from block to block, and each group of a block's outputs has a matrix over the inputs it needs.

    Each segment's first sample is taken off it. That starts this filter, and every high-pass after
    it, in the steady state of the amplifier's offset, which can be 200 mV.
    """

    def __init__(self, sfreq_in: float, sfreq_out: float) -> None:
        step = Fraction(sfreq_in / sfreq_out).limit_denominator(1000)
        self._up, self._down = up, down = step.denominator, step.numerator
        kernel = _kernel(up, down)
        self._history = len(kernel) // up - 1
        repeats = max(1, GROUP // up)
        self._inputs, self._outputs = repeats * down, repeats * up  # of a block
        groups = -(-self._outputs // GROUP)
        size = -(-self._outputs // groups)
        outputs = np.arange(groups * size).reshape(groups, 1, size)
        self._starts = outputs[:, :, 0] * down // up
        inputs = self._starts + np.arange(-self._history, (size - 1) * down // up + 2)
        taps = outputs * down - inputs[..., None] * up
        self._matrices = np.pad(kernel, 1).take(taps + 1, mode="clip")
        self.reset()

    def reset(self) -> None:
        self._offset: Array | None = None
        self._past: Array | float = 0.0  # the open block's inputs, after those that it needs
        self._taken = 0  # of the open block

    def inputs_for(self, outputs: int) -> int:
        """Return how many input samples of a segment are needed for this many outputs."""
        return (outputs - 1) * self._down // self._up + 1

    def push(self, signal: Array) -> Array:
        if not signal.shape[1]:
            return signal
        if self._offset is None:
            self._offset = signal[:, :1].copy()
        if self._up == self._down:
            return signal - self._offset
        before, after = self._taken, self._taken + signal.shape[1]
        blocks, span = -(-after // self._inputs), self._matrices.shape[1]
        kept, end = self._history + before, self._history + after
        joined = np.empty((len(signal), blocks * self._inputs + span))
        joined[:, :kept], joined[:, end:] = self._past, 0
        np.subtract(signal, self._offset, out=joined[:, kept:end])
        self._taken = after % self._inputs
        self._past = joined[:, after - self._taken : end]
        first, last = (-(-count * self._up // self._down) for count in (before, after))
        return self._filter(joined, blocks)[:, first:last]

    def _filter(self, joined: Array, blocks: int) -> Array:
        groups, span, size = self._matrices.shape
        electrodes, (row, step) = len(joined), joined.strides
        shape = (blocks * self._inputs, electrodes, span)  # a view of the span from each input on
        spans = np.ndarray(shape, joined.dtype, joined, strides=(step, row, step))
        needed = spans[self._starts + self._inputs * np.arange(blocks)]
        out = needed.reshape(groups, -1, span) @ self._matrices
        out = out.reshape(groups, blocks, electrodes, size).transpose(2, 1, 0, 3)
        return out.reshape(electrodes, blocks, -1)[..., : self._outputs].reshape(electrodes, -1)


def _kernel(up: int, down: int) -> Array:
    """Design a low-pass at half the slower rate, padded to a whole number of phases."""
    slower = max(up, down)
    times = np.arange(-HALF_WIDTH * slower, HALF_WIDTH * slower + 1) / slower
    kernel = np.sinc(times) * np.kaiser(len(times), 7.0)
    phases = np.pad(kernel, (0, -len(kernel) % up)).reshape(-1, up)
    # Phases of unequal gain would turn an electrode's slow drift into a tone.
    return (phases / phases.sum(axis=0)).ravel()
