"""Where every thread of a session sends its events."""

import threading
from collections.abc import Mapping
from queue import SimpleQueue
from typing import BinaryIO

from rtscreen.events import Event, Prompt, Signal, Started, State, Window, encode
from rtscreen.messaging.publisher import Publisher
from rtscreen.session.outputs.score_outlet import ScoreOutlet
from rtscreen.session.outputs.snapshot import Status


class EventLog:
    """The file is the record. ZeroMQ mirrors it, and `queue` hands it to the caller."""

    def __init__(
        self,
        started: Started,
        file: BinaryIO,
        mirror: Publisher,
        outlets: Mapping[str, ScoreOutlet],
    ) -> None:
        self._session, self._file = started.session, file
        self._mirror, self._outlets = mirror, outlets
        self._status = Status(started)
        self._lock = threading.Lock()
        self.queue: SimpleQueue[Event | None] = SimpleQueue()
        self.emit(started)

    def emit(self, event: Event) -> None:
        """The file comes last: when the disk is full, the operator is still told."""
        event.session = self._session
        line = encode(event)
        with self._lock:
            self._status.fold(event)
            self.queue.put(event)
            self._mirror.send(line)
            if self._outlets and isinstance(event, Window):
                self._outlets[event.model].push(event)
            self._file.write(line + b"\n")

    def wants_signal(self) -> bool:
        with self._lock:
            return self._mirror.wants_signal()

    def show(
        self,
        state: State,
        seconds: float,
        prompt: Prompt | None = None,
        signal: Signal | None = None,
    ) -> None:
        """Send what is for dashboards only."""
        with self._lock:
            for event in (signal, self._status.snapshot(state, seconds, prompt)):
                if event is not None:
                    event.session = self._session
                    self._mirror.send(encode(event))
