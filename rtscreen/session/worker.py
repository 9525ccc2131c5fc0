"""The consumer that runs one analyser of windows, such as a model's scorer."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

from rtscreen.blas import one_blas_thread
from rtscreen.events import Event, Notice
from rtscreen.session.consumer import Analyser, Consumer
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.ring import RingReader


class WindowAnalyser(Analyser, Protocol):
    @property
    def due(self) -> int:
        """The stream's sample count at which the next window ends."""

    def conclude(self) -> Iterable[Event]:
        """Summarise the session, after `finish`."""


class Worker(Consumer):
    """It wakes only twice to a window. If it fails, the recording and the other workers go on."""

    def __init__(
        self,
        name: str,
        reader: RingReader,
        analyser: WindowAnalyser,
        *,
        urgent: bool = True,
        warm_up: Callable[[], None] | None = None,
    ) -> None:
        """`name` starts its notices, as in "The model depression".

        One that is not `urgent` does not wake early, and so wakes once to a batch. `warm_up` is
        called at the early wake-up.
        """
        super().__init__(reader, analyser)
        self._name, self.analyser, self._warm_up = name, analyser, warm_up
        self._next_read = reader.next_read if urgent else int
        self.due = self._next_read(analyser.due)
        self.failure: str | None = None

    def work(self, log: EventLog) -> None:
        last = False
        try:
            while not last:
                last, missed = self._sleep(), self._reader.missed_seconds
                self._catch_up(log, last=last)
                self.due = self._next_read(self.analyser.due)
                if self._warm_up and not last and self._reader.is_near(self.analyser.due):
                    with one_blas_thread():
                        self._warm_up()
                if seconds := self._reader.missed_seconds - missed:
                    text = f"{self._name} fell behind and skipped {seconds:.1f} s."
                    log.emit(Notice("overrun", f"{text} They are recorded: screen the session."))
        except OSError:  # the disk has failed, not the analyser
            raise
        except Exception as error:
            self.due = math.inf
            self.failure = (
                f"{self._name} failed ({error!r}) and gives no result. "
                f"The signal is still recorded, in {log.folder}."
            )
            log.emit(Notice("model", self.failure))
