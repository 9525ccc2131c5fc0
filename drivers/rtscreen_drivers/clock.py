"""Stamps for a device that has none, or only those of its bursts' arrival."""

import numpy as np

from rtscreen.layout.header import Layout
from rtscreen.values import Array

SLEW = 0.012  # the share by which a device's clock may run slow
LATE = 0.6  # seconds; a serial dongle holds samples back for up to 0.5


class Clock:
    """Spaces samples by the device's counter, and keeps them close behind their arrival."""

    def __init__(self, layout: Layout) -> None:
        self._period, self._counter = 1 / layout.sfreq, layout.counter
        self._stamp: float | None = None
        self._count: float | None = None
        self._follows = False

    def stamps(self, samples: Array, arrival: float, *, resumed: bool) -> Array:
        """`resumed` says that the connection was down just before these samples."""
        steps, turn = self._steps(samples)
        span = float(steps.sum())
        last = arrival - span if self._stamp is None else self._stamp
        late = arrival - last - span
        if resumed or late > LATE:
            if resumed:
                steps[0] = self._period  # the counter may have started anew
                late = max(LATE, arrival - last - float(steps.sum()))
                # Should it follow on by chance, only whole turns of it are taken for a gap.
                late = max(1.0, late // turn) * turn if 0 < turn < 2 and self._follows else late
            steps[0 if resumed else steps.argmax()] += late
        else:
            steps *= min(max(arrival - last, 0.01 * span) / span, 1 + SLEW)
        stamps = last + steps.cumsum()
        self._stamp = float(stamps[-1])
        return stamps

    def _steps(self, samples: Array) -> tuple[Array, float]:
        """The seconds before each sample, and those in a turn of the counter."""
        counter, ticks = self._counter, np.ones(len(samples))
        self._follows = False
        if counter is None:
            return ticks * self._period, 0.0
        counts = samples[:, counter.column].astype(np.float64)
        before = counts[0] - counter.step if self._count is None else self._count
        moves = np.diff(counts, prepend=before)
        moves = (moves % counter.modulus if counter.modulus else moves) / counter.step
        self._count, self._follows = counts[-1], bool(moves[0] == 1)
        jumped = moves > 1
        ticks[jumped] += (moves[jumped] - 1) * counter.samples_per_count
        turn = (counter.modulus or 0) / counter.step * counter.samples_per_count
        if turn:  # most of a turn is a step back, unless the arrival says otherwise
            ticks[ticks > turn / 2] = 1 + 1e-6
        return ticks * self._period, turn * self._period
