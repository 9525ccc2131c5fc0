"""One reader of the ring, with its own cursor and timeline."""

import time
from collections.abc import Iterator

import numpy as np

from rtscreen.layout.header import Layout
from rtscreen.session.ring import Ring
from rtscreen.stages.timeline import Contiguous, Timeline

MOST_SECONDS = 8  # read at a time while catching up
EARLY_SECONDS = 0.04


class RingReader:
    def __init__(self, ring: Ring, layout: Layout) -> None:
        self._ring = ring
        self._timeline = Timeline(layout)
        self._most = round(MOST_SECONDS * layout.sfreq)
        self._early = round(EARLY_SECONDS * layout.sfreq)
        self._arrivals = np.empty(0)  # of the samples just before the cursor
        self._cursor = 0
        self.missed = 0  # samples that were overwritten unread

    def runs(self, *, last: bool) -> Iterator[Contiguous]:
        """All that the ring has. With `last`, no more will come."""
        total = self._ring.total
        while self._cursor < total:
            missed, chunk, self._arrivals = self._ring.read(self._cursor, self._most)
            if missed:
                self.missed += missed
                self._timeline.skip(missed)
            self._cursor += missed + len(chunk.stamps)
            yield from self._timeline.push(chunk)
        if last:
            yield from self._timeline.finish()

    def next_read(self, due: int) -> int:
        """When to read for a window that ends at `due`: just before too, so little is left."""
        return due - self._early if self._cursor < due - self._early else due

    def latency_ms(self, sample: int) -> float:
        """How long ago a sample of the current run arrived."""
        arrival = self._arrivals[max(sample - self._cursor, -len(self._arrivals))]
        return round(1e3 * (time.perf_counter() - float(arrival)), 3)
