"""Makes timestamps for a device that has none, or that stamps whole bursts on arrival."""

import math

import numpy as np

from rtscreen.layout.header import Layout
from rtscreen.stages.timeline import counter_moves
from rtscreen.values import Array

SLEW = 0.012  # the share by which a device's clock may run slow
LATE = 0.6  # seconds; a serial dongle holds samples back for up to 0.5


class Clock:
    """Spaces samples by the device's counter, and keeps them close behind their arrival."""

    def __init__(self, layout: Layout) -> None:
        self._period, self._counter = 1 / layout.sfreq, layout.counter
        self._stamp: float | None = None
        self._count: float | None = None
        self._turn = math.inf  # seconds in one turn of the counter
        if (counter := layout.counter) and counter.modulus:
            self._turn = counter.modulus / counter.step * counter.samples_per_count * self._period

    def stamps(self, samples: Array, arrival: float, *, resumed: bool) -> Array:
        """`resumed` says that the connection was down just before these samples."""
        lost = self._lost(samples)
        follows, jump = lost[0] == 0, 0 if resumed else int(lost.argmax())
        unsure = lost > self._turn / 2  # as likely a step back: only the arrival can tell
        unsure[0] |= resumed  # the counter may have started anew
        steps = self._period + np.where(unsure, 0, lost)
        span = float(steps.sum())
        last = arrival - span if self._stamp is None else self._stamp
        late = arrival - last - span
        if resumed and follows and self._turn < 2:  # by chance; only whole turns count as a gap
            steps[0] += max(1, late // self._turn) * self._turn
        elif resumed or late > (min(LATE, self._turn / 4) if unsure.any() else LATE):
            steps[jump] += max(late, LATE * resumed)
        else:
            steps *= min(max((arrival - last) / span, 0.01), 1 + SLEW)
        stamps = last + steps.cumsum()
        self._stamp = float(stamps[-1])
        return stamps

    def _lost(self, samples: Array) -> Array:
        """Return the seconds that the counter says are missing before each sample."""
        counter = self._counter
        if counter is None:
            return np.zeros(len(samples))
        moves, self._count = counter_moves(counter, samples, self._count)
        return np.where(moves > 1, moves - 1, 0) * counter.samples_per_count * self._period
