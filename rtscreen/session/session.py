"""A live session: its threads, from start to report."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from queue import Empty
from typing import Self

import pylsl
from threadpoolctl import threadpool_limits

from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Notice, Started
from rtscreen.files import SESSION_RECORDING
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Marker
from rtscreen.messaging.publisher import Publisher
from rtscreen.reporting.page import write_page
from rtscreen.reporting.session_summary import SessionSummary, read_events
from rtscreen.scoring.model import Model
from rtscreen.session.acquisition import Acquisition
from rtscreen.session.guided.audio import AudioPlayer
from rtscreen.session.guided.guide import Guide
from rtscreen.session.guided.plan import load_phases
from rtscreen.session.model_worker import ModelWorker
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.outputs.folder import make_folder
from rtscreen.session.outputs.score_outlet import ScoreOutlet
from rtscreen.session.ring import Ring
from rtscreen.session.settings import SessionSettings
from rtscreen.session.signal_worker import SignalWorker
from rtscreen.sources.discovery import find
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.source import Source
from rtscreen.verdicts.setups import Declaration


class Session:
    """Runs from the moment it is made. Iterate over it for its events; leaving `with` ends it."""

    def __init__(self, source: Source, models: Sequence[Model], settings: SessionSettings) -> None:
        header, layout, now = source.header, source.layout, datetime.now().astimezone()
        self.id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self._source, self.settings = source, settings
        # Whatever can refuse comes before the folder, so that a refusal leaves nothing behind.
        ring = Ring.sized_for(layout.sfreq, len(header.columns))
        phases = load_phases(settings.phases, settings.participant) if settings.phases else ()
        conditions = tuple(dict.fromkeys(p.condition or p.name for p in phases if p.scored))
        declared = Declaration(settings.setup, settings.participant, conditions)
        self._workers = [
            ModelWorker(model, ring, layout, header.name, declared) for model in models
        ]
        infos = tuple(worker.info for worker in self._workers)
        music = AudioPlayer(settings.audio) if any(phase.audio for phase in phases) else None
        self._guide = Guide(phases, layout.sfreq)
        self._overseer = SignalWorker(ring, layout, self._guide, infos, music)
        markers = outlet = None
        with ExitStack() as stack:
            if settings.markers:
                markers = MarkerInlet(find(settings.markers, markers=True), local_clock=True)
                stack.callback(markers.close)
            scores = settings.publish_scores
            outlets = {info.name: ScoreOutlet(scores, info) for info in infos} if scores else {}
            stack.callback(outlets.clear)
            if settings.publish:
                outlet = Outlet(settings.publish, header, layout)
                stack.callback(outlet.close, ended=True)
            mirror = stack.enter_context(closing(Publisher(self.id, settings.mirror)))
            self.address, self.listening = mirror.address, mirror.listening
            self.folder = make_folder(self.id, settings.out, settings.sessions)
            started = Started(
                header.name,
                layout.sfreq,
                layout.names,
                infos,
                str(self.folder),
                settings.participant,
                settings.setup,
                now.isoformat(timespec="seconds"),
                self.address,
                tuple(model.path for model in models),
                settings.prevalence,
                conditions,
                header.sender,
                session=self.id,
            )
            log = stack.enter_context((self.folder / LOG).open("ab", buffering=0))
            self._journal = EventLog(started, log, mirror, outlets)
            self._resources = stack.pop_all()
        self._recorder = Recorder(self.folder / SESSION_RECORDING, header, layout)
        readers = (self._overseer, self._workers)
        self._acquisition = Acquisition(
            source, self._recorder, ring, self._guide, *readers, self._journal, markers, outlet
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

    def pause(self) -> None:
        """Pause, or go on. A pause is recorded, but counts towards no phase and no verdict."""
        self._guide.requests.put("pause")

    def next_phase(self) -> None:
        """End the fit check or the current phase now."""
        self._guide.requests.put("next")

    def __iter__(self) -> Iterator[Event]:
        """Raises, after the last event, whatever ended the session early."""
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C cannot break an endless wait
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
            text = (
                f"cannot write to {self.folder}: {error.strerror}. What was recorded is kept. "
                "Make room, then run `rtscreen report` on that folder."
            )
            self._errors.append(UserError(text))
            self.stop()
        except Exception as error:
            self._errors.append(error)
            self.stop()

    def _conduct(self) -> None:
        journal, settings = self._journal, self.settings
        jobs: list[tuple[object, ...]] = [(w.work, journal, self.folder) for w in self._workers]
        jobs.append((self._overseer.work, journal, self._recorder))
        threads = [threading.Thread(target=self._guarded, args=job) for job in jobs]
        with threadpool_limits(1, "blas"):  # idle BLAS threads spin, on matrices too small to share
            for thread in threads:
                thread.start()
            self._guarded(self._acquisition.work, self._stop, settings.duration, settings.give_up)
            self._guarded(self._source.close)
            readers: list[ModelWorker | SignalWorker] = [*self._workers, self._overseer]
            for reader, thread in zip(readers, threads, strict=True):
                reader.wake(last=True)
                thread.join()
        self._guarded(self._recorder.close)
        self._guarded(self._conclude)
        journal.show("ended", self._overseer.watch.seconds)
        self._guarded(self._resources.close)
        journal.queue.put(None)

    def _conclude(self) -> None:
        for error in self._errors[:1]:
            self._journal.emit(Notice("error", str(error)))
        for worker in self._workers:
            for event in worker.conclude():
                self._journal.emit(event)
        self._errors += [UserError(worker.failure) for worker in self._workers if worker.failure]
        digest, settings = SessionSummary(read_events(self.folder)), self.settings
        write_page(
            self.folder, digest, settings.prevalence, show_unvalidated=settings.show_unvalidated
        )
