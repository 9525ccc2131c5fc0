"""A stream of markers on LSL."""

from __future__ import annotations

import atexit
import contextlib
import threading
import time
from queue import SimpleQueue

from rtscreen.layout.chunk import Marker
from rtscreen.sources.discovery import ANSWER, UNREACHABLE, describe
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.pinned_sender import Pin, Stranger

COMPANION = "-markers"  # what our own senders add to a stream's name
END = "rtscreen: end of stream"
POLL = 0.1  # seconds
CHECK_EVERY = 10.0  # seconds; markers are rare, so silence does not show that a sender hangs


class MarkerInlet:
    """Receives markers on a thread of its own.

    Finding a sender again takes seconds, and liblsl drops the markers that are still queued when
    their sender ends.
    """

    def __init__(self, stream: pylsl.StreamInfo, *, local_clock: bool = False) -> None:
        """Stamps are on the sender's clock, or with `local_clock` on this machine's."""
        inlet, header = describe(stream)
        self._pin, self._name = Pin(stream, header, markers=True), header.name
        self._local_clock, self._correction = local_clock, 0.0
        self._inlet: pylsl.StreamInlet | None = None
        with contextlib.suppress(*UNREACHABLE):  # the thread says so, and tries again
            self._subscribe(inlet)
        self._notes: SimpleQueue[Marker | str] = SimpleQueue()
        self._told: set[str] = set()  # since the sender went missing
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="markers", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # only until it is closed

    def pull(self) -> list[Marker | str]:
        """Return the markers and operator's notices since the last call, without waiting."""
        return [self._notes.get() for _ in range(self._notes.qsize())]

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._inlet = None
        atexit.unregister(self.close)

    def _subscribe(self, inlet: pylsl.StreamInlet) -> None:
        inlet.open_stream(ANSWER)
        self._correction = inlet.time_correction(ANSWER) if self._local_clock else 0.0
        self._inlet = inlet

    def _listen(self) -> None:
        checked = time.monotonic()
        while not self._stop.is_set():
            try:
                if self._inlet is None:
                    self._tell("has stopped. Its markers are not recorded until it is back.")
                    self._search()
                    self._stop.wait(POLL)
                    continue
                self._receive(self._inlet)
                if self._local_clock and time.monotonic() - checked > CHECK_EVERY:
                    checked = time.monotonic()  # a companion is checked with its EEG instead
                    self._search()
            except UNREACHABLE:
                self._inlet = None

    def _receive(self, inlet: pylsl.StreamInlet) -> None:
        asked = pylsl.local_clock()
        row, stamp = inlet.pull_sample(POLL)
        self._pin.held(asked, spoke=stamp is not None)
        if stamp is not None:
            self._notes.put(Marker(float(stamp) + self._correction, " ".join(map(_text, row))))

    def _search(self) -> None:
        result = self._pin.search(connected=self._inlet is not None)
        if isinstance(result, Stranger):
            self._tell(f"is gone. Another sender has its name, but {result.why}: it is left out.")
        elif result is not None:
            self._subscribe(result)
            self._tell("is back. Markers that were sent in between are lost.")
            self._told.clear()

    def _tell(self, news: str) -> None:
        if news not in self._told:
            self._told.add(news)
            self._notes.put(f"The marker stream {self._name} {news}")


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
