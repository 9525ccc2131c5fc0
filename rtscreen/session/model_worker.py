"""The thread of one model."""

import math
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue

from rtscreen.events import Event, Notice
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.scoring.model import Model
from rtscreen.scoring.scorer import Scorer
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.ring import Ring
from rtscreen.session.ring_reader import RingReader
from rtscreen.stages.fitted_state import FittedState
from rtscreen.verdicts.setups import Declaration


class ModelWorker:
    """Sleeps until a window is about to end, so that it filters only twice to a window."""

    def __init__(
        self, model: Model, ring: Ring, layout: Layout, source: str, declared: Declaration
    ) -> None:
        self._sfreq = layout.sfreq
        self._reader = RingReader(ring, layout)
        self._memory = FittedState(writable=True)
        self._scorer = Scorer(
            model, layout, source, declared, self._reader.latency_ms, self._memory
        )
        self._calls: SimpleQueue[bool] = SimpleQueue()
        self.markers: SimpleQueue[Marker] = SimpleQueue()
        self.info = self._scorer.info
        self.due: float = self._reader.next_read(self._scorer.due)
        self.failure: str | None = None

    def wake(self, *, last: bool = False) -> None:
        self._calls.put(last)

    def work(self, journal: EventLog, folder: Path) -> None:
        self._memory.folder = folder
        try:
            self._score(journal)
        except OSError:  # the disk, not the model
            raise
        except Exception as error:  # the recording and the other models go on
            self.due = math.inf
            self.failure = (
                f"The model {self.info.name} failed ({error!r}) and gives no result. "
                f"The signal is still recorded, in {folder}."
            )
            journal.emit(Notice("model", self.failure))

    def _score(self, journal: EventLog) -> None:
        last = False
        while not last:
            last, missed = self._calls.get(), self._reader.missed
            for run in self._reader.runs(last=last):
                self._take_markers()
                for event in self._scorer.push(run):
                    journal.emit(event)
            self.due = self._reader.next_read(self._scorer.due)
            if seconds := (self._reader.missed - missed) / self._sfreq:
                text = f"The model {self.info.name} fell behind and skipped {seconds:.1f} s."
                journal.emit(Notice("overrun", f"{text} They are recorded: screen the session."))
        self._take_markers()
        for event in self._scorer.finish():
            journal.emit(event)

    def _take_markers(self) -> None:
        while not self.markers.empty():
            self._scorer.expect(self.markers.get())

    def conclude(self) -> Iterator[Event]:
        """Once its thread has ended. A model that failed concludes nothing."""
        if not self.failure:
            yield from self._scorer.conclude()
