"""A consumer of the ring: it feeds signal and markers to analysers, and logs their events."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from queue import Empty, SimpleQueue
from typing import Protocol

from rtscreen.blas import one_blas_thread
from rtscreen.events import Event
from rtscreen.layout.chunk import Marker
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.ring import RingReader
from rtscreen.stages.timeline import Contiguous


class Analyser(Protocol):
    """Turns signal into events. It knows nothing of threads, so it can run on a file too."""

    def push(self, stretch: Contiguous, /) -> Iterable[Event]: ...

    def expect(self, marker: Marker, /) -> None:
        """Receive a marker, before the samples that it marks."""
        return

    def finish(self) -> Iterable[Event]:
        return ()


class Consumer(ABC):
    """It has a thread and a cursor of its own, so a slow consumer delays no other."""

    due: float  # acquisition wakes it once the stream has this many samples

    def __init__(self, reader: RingReader, *analysers: Analyser) -> None:
        self._reader, self._analysers = reader, analysers
        self._wakeups: SimpleQueue[bool] = SimpleQueue()

    @abstractmethod
    def work(self, log: EventLog) -> None:
        """Sleep and catch up in turn, until the last wake-up."""

    def wake(self, *, last: bool = False) -> None:
        self._wakeups.put(last)

    def _sleep(self, timeout: float | None = None) -> bool:
        """Wait to be woken, and return whether that was for the last time."""
        try:
            return self._wakeups.get(timeout=timeout)
        except Empty:
            return False

    @one_blas_thread()
    def _catch_up(self, log: EventLog, *, last: bool) -> None:
        for item in self._reader.read(last=last):
            for analyser in self._analysers:
                if isinstance(item, Marker):
                    analyser.expect(item)
                else:
                    log.emit_each(analyser.push(item))
        for analyser in self._analysers if last else ():
            log.emit_each(analyser.finish())
