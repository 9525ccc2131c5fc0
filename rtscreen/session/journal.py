"""Where every thread of a session sends its events."""

import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Literal

from rtscreen.events import Event, Signal, Started, encode
from rtscreen.session.folder import EVENTS
from rtscreen.session.mirror import Mirror
from rtscreen.session.status import Status


class Journal:
    """`events.jsonl` is the record. ZeroMQ mirrors it, and `queue` hands it to the caller."""

    def __init__(self, session: str, folder: Path, started: Started) -> None:
        self._session = session
        self._file = (folder / EVENTS).open("ab", buffering=0)
        self._mirror = Mirror(session)
        self._status = Status(started)
        self._lock = threading.Lock()
        self.address = self._mirror.address
        self.queue: SimpleQueue[Event | None] = SimpleQueue()
        self.emit(started)

    def emit(self, event: Event) -> None:
        event.session = self._session
        line = encode(event)
        with self._lock:
            self._status.fold(event)
            self.queue.put(event)
            self._mirror.send(line)
            self._file.write(line + b"\n")

    def wants_signal(self) -> bool:
        with self._lock:
            return self._mirror.wants_signal()

    def show(
        self, state: Literal["live", "no signal", "ended"], seconds: float, signal: Signal | None
    ) -> None:
        """Send what is for dashboards only."""
        with self._lock:
            for event in (signal, self._status.snapshot(state, seconds)):
                if event is not None:
                    event.session = self._session
                    self._mirror.send(encode(event))

    def close(self) -> None:
        self._file.close()
        self._mirror.close()
        self.queue.put(None)
