"""A live session: its threads, from start to summary."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import Empty
from typing import Self

import pylsl
from threadpoolctl import threadpool_limits

from rtscreen.errors import UserError
from rtscreen.events import Event, Notice, Started
from rtscreen.files import SESSION_RECORDING
from rtscreen.layout.chunk import Marker
from rtscreen.scoring.model import Model
from rtscreen.session.acquisition import Acquisition
from rtscreen.session.folder import new_session
from rtscreen.session.journal import Journal
from rtscreen.session.overseer import Overseer
from rtscreen.session.recorder import Recorder
from rtscreen.session.ring import Ring
from rtscreen.session.settings import SessionSettings
from rtscreen.session.worker import Worker
from rtscreen.sources.discovery import find
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.source import Source


class Session:
    """Runs from the moment it is made. Iterate over it for its events; leaving `with` ends it."""

    def __init__(self, source: Source, models: Sequence[Model], settings: SessionSettings) -> None:
        layout, name = source.layout, source.header.name
        ring = Ring.sized_for(layout.sfreq, len(source.header.columns))
        self._source, self._settings = source, settings
        self._workers = [Worker(model, ring, layout, name, settings.setup) for model in models]
        self._overseer = Overseer(ring, layout, scoring=bool(models))
        markers = None
        if settings.markers:
            markers = MarkerInlet(find(settings.markers, markers=True), local_clock=True)
        self._outlet = Outlet(settings.publish, source.header, layout) if settings.publish else None
        self.id, self.folder = new_session(settings.out)
        infos = tuple(worker.info for worker in self._workers)
        started = Started(
            name,
            layout.sfreq,
            layout.names,
            infos,
            str(self.folder),
            settings.participant,
            settings.setup,
        )
        self._journal = Journal(self.id, self.folder, started)
        self.address = self._journal.address
        self._recorder = Recorder(self.folder / SESSION_RECORDING, source.header, layout)
        self._acquisition = Acquisition(
            source,
            self._recorder,
            ring,
            self._overseer,
            self._workers,
            self._journal,
            markers,
            self._outlet,
        )
        self._stop = threading.Event()
        self._errors: list[Exception] = []
        self._thread = threading.Thread(target=self._conduct, name="acquisition")
        self._thread.start()

    def stop(self) -> None:
        """End the session. The remaining events, and the summaries, still follow."""
        self._stop.set()

    def mark(self, text: str) -> None:
        """Record a marker at this moment."""
        self._acquisition.marks.put(Marker(pylsl.local_clock(), text))

    def __iter__(self) -> Iterator[Event]:
        """Raises, after the last event, whatever ended the session early."""
        while True:
            with contextlib.suppress(Empty):  # on Windows, Ctrl-C cannot break an endless wait
                if (event := self._journal.queue.get(timeout=1.0)) is None:
                    break
                yield event
        self._journal.queue.put(None)
        if self._errors:
            raise self._errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def _guarded(self, work: Callable[..., object], *arguments: object) -> None:
        try:
            work(*arguments)
        except OSError as error:
            text = f"cannot write to {self.folder}: {error.strerror}. What was recorded is kept."
            self._errors.append(UserError(text))
            self.stop()
        except Exception as error:
            self._errors.append(error)
            self.stop()

    def _conduct(self) -> None:
        journal, settings = self._journal, self._settings
        jobs: list[tuple[object, ...]] = [(w.work, journal, self.folder) for w in self._workers]
        jobs.append((self._overseer.work, journal, self._recorder))
        threads = [threading.Thread(target=self._guarded, args=job) for job in jobs]
        with threadpool_limits(1, "blas"):  # idle BLAS threads spin, on matrices too small to share
            for thread in threads:
                thread.start()
            self._guarded(self._acquisition.work, self._stop, settings.duration, settings.give_up)
            self._guarded(self._source.close)
            readers: list[Worker | Overseer] = [*self._workers, self._overseer]
            for reader, thread in zip(readers, threads, strict=True):
                reader.wake(last=True)
                thread.join()
        self._guarded(self._recorder.close)
        self._guarded(self._conclude)
        if self._outlet:
            self._outlet.close(ended=True)
        journal.show("ended", self._overseer.watch.seconds, None)
        journal.close()

    def _conclude(self) -> None:
        for error in self._errors:
            self._journal.emit(Notice("error", str(error)))
        for worker in self._workers:
            if worker.summary:
                self._journal.emit(worker.summary)
            elif worker.failure:
                self._errors.append(UserError(worker.failure))
