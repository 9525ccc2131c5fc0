"""Finds the sample that each marker belongs to, also where the source's clock steps back."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np

from rtscreen.layout.chunk import Marker
from rtscreen.stages.timeline import TOLERANCE, Contiguous
from rtscreen.values import Array

LATE = 0.5  # seconds by which a marker may be recorded before or after its sample


def clock_spans(stamps: Array) -> Iterator[tuple[int, int]]:
    """Yield the start and stop of each stretch between two steps back of the clock."""
    steps_back = np.flatnonzero(stamps[1:] < stamps[:-1] - TOLERANCE) + 1
    return pairwise((0, *steps_back.tolist(), len(stamps)))


class MarkerQueue:
    """Holds each marker until the stream reaches its stamp.

    After a clock has stepped back, a stamp can name two samples. `Marker.near` tells which.
    """

    def __init__(self, sfreq: float, markers: Iterable[Marker] = ()) -> None:
        self._sfreq, self._late = sfreq, LATE * sfreq
        self._order = count()
        self._ahead: list[tuple[float, int, Marker]] = []  # a heap, by the earliest sample
        self._awaited: list[tuple[float, int, Marker]] = []  # a heap, by stamp
        self._last_stamp = -math.inf
        for marker in markers:
            self.add(marker)

    def add(self, marker: Marker) -> None:
        earliest = marker.near[0] - self._late if marker.near else -math.inf
        heapq.heappush(self._ahead, (earliest, next(self._order), marker))

    def reached(self, first: int, stamps: Array) -> Iterator[tuple[float, Marker]]:
        """Yield the markers that these samples reach, with their seconds since sample `first`."""
        if self._ahead or self._awaited:
            for start, stop in clock_spans(stamps):
                before = stamps[start - 1] if start else self._last_stamp
                if stamps[start] < before - TOLERANCE:  # just after the old clock's last sample
                    stranded = self._take(before + min(LATE, before - stamps[start]), before)
                    yield from ((start / self._sfreq, marker) for marker in stranded)
                for seconds, marker in self._within(first + start, stamps[start:stop]):
                    yield start / self._sfreq + seconds, marker
        self._last_stamp = stamps[-1]

    def rest(self) -> list[Marker]:
        """Remove and return the markers that no sample has reached, sorted by stamp."""
        waiting, self._ahead, self._awaited = self._ahead + self._awaited, [], []
        return [marker for *_, marker in sorted(waiting, key=lambda w: (w[2].stamp, w[1]))]

    def _take(self, latest: float, after: float) -> list[Marker]:
        taken = sorted(item for item in self._awaited if after < item[0] <= latest)
        self._awaited = sorted(item for item in self._awaited if not after < item[0] <= latest)
        return [marker for *_, marker in taken]

    def _within(self, first: int, stamps: Array) -> Iterator[tuple[float, Marker]]:
        """Yield the markers that these stamps reach. The clock must not step back among them."""
        end, of_a_later_clock = first + len(stamps), []
        while self._ahead and self._ahead[0][0] <= end:
            _, order, marker = heapq.heappop(self._ahead)
            heapq.heappush(self._awaited, (marker.stamp, order, marker))
        while self._awaited and self._awaited[0][0] <= stamps[-1]:
            *_, marker = item = heapq.heappop(self._awaited)
            place = int((stamps >= marker.stamp).argmax())
            seconds = place / self._sfreq - float(stamps[place] - marker.stamp)
            sample, (low, high) = first + seconds * self._sfreq, marker.near or (-math.inf, 0)
            if sample < low - self._late and end < high + self._late:
                of_a_later_clock.append(item)
            else:
                yield seconds, marker
        for item in of_a_later_clock:
            heapq.heappush(self._awaited, item)


class MarkerTimes:
    """Puts markers on the timeline, in seconds from the stream's first sample."""

    def __init__(self, sfreq: float, markers: Iterable[Marker] = ()) -> None:
        self._sfreq, self._queue = sfreq, MarkerQueue(sfreq, markers)
        self._last: Contiguous | None = None  # the latest stretch that held samples
        self.add = self._queue.add

    def push(self, stretch: Contiguous) -> Iterator[tuple[float, str]]:
        if len(stretch.stamps):
            self._last = stretch
            for seconds, marker in self._queue.reached(stretch.first, stretch.stamps):
                yield max(0.0, stretch.start + seconds), marker.text

    def finish(self) -> Iterator[tuple[float, str]]:
        """Yield the markers that arrived late. Any stamped after the last sample go at the end."""
        for marker in self._queue.rest():
            self.add(marker._replace(near=None))
        stretch = self._last
        yield from self.push(stretch) if stretch else ()
        end = stretch.start + len(stretch.stamps) / self._sfreq if stretch else 0.0
        yield from ((end, marker.text) for marker in self._queue.rest())
