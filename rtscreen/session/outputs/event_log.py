"""The event log, to which every thread of a session sends its events."""

import threading
from collections.abc import Iterable, Mapping
from queue import SimpleQueue
from typing import BinaryIO

from rtscreen.events import Event, Notice, Prompt, Signal, Started, State, Trend, Window, encode
from rtscreen.messaging.publisher import Publisher
from rtscreen.session.outputs.score_outlet import ScoreOutlet
from rtscreen.session.outputs.snapshot import Status
from rtscreen.verdicts import blind


class EventLog:
    """Writes each event to the file, publishes it on ZeroMQ, and queues it for the caller.

    In a blind session only the file gets results, so no view can show them.
    """

    def __init__(
        self,
        started: Started,
        file: BinaryIO,
        publisher: Publisher,
        outlets: Mapping[str, ScoreOutlet],
    ) -> None:
        self._session, self.folder, self._file = started.session, started.folder, file
        self._publisher, self._outlets = publisher, outlets
        self._status = Status(started)
        self._lock = threading.Lock()
        self.queue: SimpleQueue[Event | None] = SimpleQueue()
        self._blind = started.blind
        self.emit(started)
        if started.blind:
            self.emit(Notice(blind.NOTICE, blind.MESSAGE))

    def emit(self, event: Event) -> None:
        """Write to the file last, so that when the disk is full, the operator is still told."""
        event.session = self._session
        line = encode(event)
        with self._lock:
            if (shown := self._shown(event)) is not None:
                self._status.fold(shown)
                self.queue.put(shown)
                self._publisher.send(line if shown is event else encode(shown))
            if self._outlets and isinstance(event, Window):
                self._outlets[event.model].push(event)
            if not isinstance(event, Trend):  # it is only for those who watch
                self._file.write(line + b"\n")

    def emit_each(self, events: Iterable[Event]) -> None:
        for event in events:
            self.emit(event)

    def wants_signal(self) -> bool:
        with self._lock:
            return self._publisher.wants_signal()

    def show(
        self,
        state: State,
        seconds: float,
        prompt: Prompt | None = None,
        signal: Signal | None = None,
    ) -> None:
        """Send dashboards the signal and a snapshot. Neither is written to the file."""
        with self._lock:
            for event in (
                signal and self._shown(signal),
                self._status.snapshot(state, seconds, prompt),
            ):
                if event is not None:
                    event.session = self._session
                    self._publisher.send(encode(event))

    def _shown(self, event: Event) -> Event | None:
        return blind.blinded(event) if self._blind else event
