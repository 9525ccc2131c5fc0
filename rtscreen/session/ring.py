"""The ring buffer between acquisition and analysis."""

import threading

import numpy as np

from rtscreen.layout.chunk import Chunk
from rtscreen.values import Array

SECONDS, MIN_SECONDS, MAX_BYTES = 300, 20, 2**26


class Ring:
    """One writer, which never waits for a reader; each reader brings its own cursor."""

    def __init__(self, capacity: int, columns: int) -> None:
        self._capacity = capacity
        self._samples = np.empty((capacity, columns))
        self._stamps, self._arrivals = np.empty((2, capacity))
        self._lock = threading.Lock()
        self.total = 0

    @classmethod
    def sized_for(cls, sfreq: float, columns: int) -> "Ring":
        seconds = max(MIN_SECONDS, min(SECONDS, MAX_BYTES / (8 * columns * sfreq)))
        return cls(round(seconds * sfreq), columns)

    def write(self, chunk: Chunk, arrivals: Array) -> None:
        with self._lock:
            done = 0
            while done < len(arrivals):
                at = (self.total + done) % self._capacity
                count = min(len(arrivals) - done, self._capacity - at)
                self._samples[at : at + count] = chunk.samples[done : done + count]
                self._stamps[at : at + count] = chunk.stamps[done : done + count]
                self._arrivals[at : at + count] = arrivals[done : done + count]
                done += count
            self.total += done

    def read(self, cursor: int, most: int) -> tuple[int, Chunk, Array]:
        """From `cursor` on: how many samples were overwritten, then a copy of what follows them."""
        with self._lock:
            first = max(cursor, self.total - self._capacity)
            rows = np.arange(first, min(self.total, first + most)) % self._capacity
            chunk = Chunk(self._samples.take(rows, axis=0), self._stamps.take(rows))
            return first - cursor, chunk, self._arrivals.take(rows)
