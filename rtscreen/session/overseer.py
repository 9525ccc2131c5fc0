"""The thread that watches the signal itself, and feeds the dashboards."""

import contextlib
import time
from queue import Empty, SimpleQueue

from rtscreen.layout.header import Layout
from rtscreen.scoring.watch import Watch
from rtscreen.session.journal import Journal
from rtscreen.session.reader import Reader
from rtscreen.session.recorder import Recorder
from rtscreen.session.ring import Ring
from rtscreen.session.view import STEP, View

SNAPSHOT_EVERY = 0.95  # seconds
SYNC_EVERY = 10.0
BEHIND_SECONDS = 10  # of signal that may gather between two ticks, when it comes faster than life


class Overseer:
    def __init__(self, ring: Ring, layout: Layout, *, scoring: bool) -> None:
        self._reader = Reader(ring, layout)
        self._ring, self._behind = ring, BEHIND_SECONDS * layout.sfreq
        self._view = View(layout)
        self._calls: SimpleQueue[bool] = SimpleQueue()
        self.watch = Watch(layout, scoring=scoring)
        self.due = self._behind
        self.silent = False

    def wake(self, *, last: bool = False) -> None:
        self._calls.put(last)

    def work(self, journal: Journal, recorder: Recorder) -> None:
        last = watched = False
        synced = time.monotonic()
        while not last:
            with contextlib.suppress(Empty):
                last = self._calls.get(timeout=STEP if watched else SNAPSHOT_EVERY)
            self.due = self._ring.total + self._behind
            watched = journal.wants_signal()
            for run in self._reader.runs(last=last):
                for event in self.watch.push(run):
                    journal.emit(event)
                if watched:
                    self._view.push(run)
            signal = self._view.signal() if watched and not self.silent else None
            journal.show("no signal" if self.silent else "live", self.watch.seconds, signal)
            if time.monotonic() - synced > SYNC_EVERY:
                recorder.sync()
                synced = time.monotonic()
        for event in self.watch.finish():
            journal.emit(event)
