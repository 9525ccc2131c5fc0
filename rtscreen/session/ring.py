"""The ring buffer between acquisition and analysis, and its readers."""

import threading
import time
from collections.abc import Iterator

import numpy as np

from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Layout
from rtscreen.stages.timeline import Contiguous, Timeline
from rtscreen.values import Array

SECONDS, MIN_SECONDS, MAX_BYTES = 300, 20, 2**26
READ_SECONDS = 8  # the most that a reader takes at a time while it catches up
EARLY_SECONDS = 0.04


class Ring:
    """It has one writer, which never waits for a reader. Each reader has its own cursor."""

    def __init__(self, capacity: int, columns: int) -> None:
        self._capacity = capacity
        self._samples = np.empty((capacity, columns))
        self._stamps, self._arrivals = np.empty((2, capacity))
        self._lock = threading.Lock()
        self.total = 0
        self.markers: list[Marker] = []  # all are kept: a reader that starts late needs the phases

    @classmethod
    def sized_for(cls, sfreq: float, columns: int) -> "Ring":
        seconds = max(MIN_SECONDS, min(SECONDS, MAX_BYTES / (8 * columns * sfreq)))
        return cls(round(seconds * sfreq), columns)

    def write(self, chunk: Chunk, arrivals: Array) -> None:
        with self._lock:
            kept = slice(-self._capacity, None)  # a chunk may be longer than the ring
            rows = np.arange(self.total, self.total + len(arrivals))[kept] % self._capacity
            self._samples[rows] = chunk.samples[kept]
            self._stamps[rows], self._arrivals[rows] = chunk.stamps[kept], arrivals[kept]
            self.total += len(arrivals)

    def read(self, cursor: int, most: int) -> tuple[int, Chunk, Array]:
        """Return the number of samples overwritten since `cursor`, and a copy of the next ones."""
        with self._lock:
            first = max(cursor, self.total - self._capacity)
            rows = np.arange(first, min(self.total, first + most)) % self._capacity
            chunk = Chunk(self._samples.take(rows, axis=0), self._stamps.take(rows))
            return first - cursor, chunk, self._arrivals.take(rows)


class RingReader:
    """It starts at the oldest sample that the ring holds, and finds the breaks for itself."""

    def __init__(self, ring: Ring, layout: Layout) -> None:
        self.ring, self.sfreq, self._timeline = ring, layout.sfreq, Timeline(layout)
        self._arrivals = np.empty(0)  # of the samples just before the cursor
        self._cursor = self._marker_cursor = 0
        self.missed_seconds = 0.0  # of signal that was overwritten unread

    def read(self, *, last: bool) -> Iterator[Marker | Contiguous]:
        """Yield all that is new, each marker before its samples. With `last`, no more will come."""
        total, most = self.ring.total, round(READ_SECONDS * self.sfreq)
        while self._cursor < total:
            missed, chunk, self._arrivals = self.ring.read(self._cursor, most)
            if missed:
                self.missed_seconds += missed / self.sfreq
                self._timeline.skip(missed)
            self._cursor += missed + len(chunk.stamps)
            yield from self._new_markers()
            yield from self._timeline.push(chunk)
        if last:
            yield from self._new_markers()
            yield from self._timeline.finish()

    def next_read(self, due: int) -> int:
        """Return the sample count at which to wake for a window that ends at `due`.

        That is once shortly before its end, to filter most of it early, and once at its end.
        """
        early = due - round(EARLY_SECONDS * self.sfreq)
        return early if self._cursor < early else due

    def is_near(self, due: int) -> bool:
        """Whether a window that ends at `due` is about to end, and has not ended yet."""
        return due - EARLY_SECONDS * self.sfreq - 1 <= self._cursor and self.ring.total < due

    def latency_ms(self, sample: int) -> float:
        """Return how long ago a sample of the latest stretch arrived."""
        arrival = self._arrivals[max(sample - self._cursor, -len(self._arrivals))]
        return round(1e3 * (time.perf_counter() - float(arrival)), 3)

    def _new_markers(self) -> list[Marker]:
        markers = self.ring.markers[self._marker_cursor :]
        self._marker_cursor += len(markers)
        return markers
