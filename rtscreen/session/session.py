"""A live session: its threads, from start to report."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from functools import partial
from queue import Empty
from typing import Self

from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Notice, Started
from rtscreen.files import SESSION_RECORDING, marks_path, open_recording
from rtscreen.files.bad_marks import MARKS, store_marks, store_marks_ahead
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Marker
from rtscreen.messaging.publisher import Publisher
from rtscreen.reporting.page import write_page
from rtscreen.reporting.session_summary import SessionSummary, read_events
from rtscreen.scoring.default_model import to_run
from rtscreen.scoring.measurer import Measurer
from rtscreen.scoring.model import Model
from rtscreen.scoring.scorer import Scorer
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.acquisition import Acquisition, keep_synced
from rtscreen.session.calibration.fitter import Fitter, Order
from rtscreen.session.calibration.live import Calibration
from rtscreen.session.consumer import Consumer
from rtscreen.session.guided.audio import AudioPlayer
from rtscreen.session.guided.fit import FitStep
from rtscreen.session.guided.guide import Guide
from rtscreen.session.guided.plan import LIVE, Lesson, Phase, lesson_of, load_phases, load_plan
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.outputs.folder import make_folder
from rtscreen.session.outputs.live_view import LiveView
from rtscreen.session.outputs.score_outlet import ScoreOutlet
from rtscreen.session.ring import Ring, RingReader
from rtscreen.session.settings import SessionSettings
from rtscreen.session.signal_worker import SignalWorker
from rtscreen.session.worker import Worker
from rtscreen.sources.discovery import find
from rtscreen.sources.liblsl import local_clock
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.playback import Playback
from rtscreen.sources.source import Source
from rtscreen.stages.fitted_state import FittedState
from rtscreen.verdicts.setups import Declaration


def _planned(
    settings: SessionSettings, models: Sequence[Model]
) -> tuple[tuple[Phase, ...], Lesson | None]:
    """Return the session's phases, and what it is to learn from them."""
    if not settings.calibrate:
        return load_phases(settings.phases, settings.participant) if settings.phases else (), None
    plan = load_plan(settings.calibrate, settings.participant)
    lesson = lesson_of(plan, settings.calibrate)
    if any(model.name == lesson.target for model in models):
        raise UserError(
            f"the calibration's model is named {lesson.target}, and so is a --model. "
            "Rename that file, or leave it out."
        )
    return (*plan.phase, LIVE), lesson


class Session:
    """It runs from the moment it is made. Iterate over it for events; leaving `with` ends it."""

    def __init__(self, source: Source, models: Sequence[Model], settings: SessionSettings) -> None:
        header, layout, now = source.header, source.layout, datetime.now().astimezone()
        self.id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        name = layout.marked(header.name)
        self._source, self.settings = source, settings
        self._stop = threading.Event()
        # Whatever can refuse comes before the folder, so that a refusal leaves nothing behind.
        ring = Ring.sized_for(layout.sfreq, len(header.columns))
        phases, lesson = _planned(settings, models)
        self.asks_ratings = any(phase.rating for phase in phases)
        conditions = tuple(dict.fromkeys(p.condition or p.name for p in phases if p.scored))
        declared = Declaration(settings.setup, settings.participant, conditions, header.serial)
        fitted, infos = FittedState(writable=True), []
        models, notices = to_run(models, layout, declared)
        bad_spans = self._bad_spans = source.bad_spans if isinstance(source, Playback) else ()
        measurer = Measurer(layout, bad_spans=bad_spans, live=True)
        self._workers = [Worker("Measuring", RingReader(ring, layout), measurer, urgent=False)]
        for model in models:
            reader = RingReader(ring, layout)
            scorer = Scorer(
                model, layout, name, declared, reader.latency_ms, fitted, bad_spans=bad_spans
            )
            self._workers.append(
                Worker(f"The model {model.name}", reader, scorer, warm_up=scorer.warm_up)
            )
            infos.append(scorer.info)
        guide = self._guide = Guide(phases, layout.sfreq)
        files = max((int(phase.audio) for phase in phases), default=0)
        audio = AudioPlayer(settings.audio_files, files, guide) if files else None
        self._checks = SignalEvents(layout, scoring=bool(models or lesson))
        fit = FitStep(layout, () if lesson else infos, guide)  # a calibration uses them all
        view = LiveView(layout, guide, fit)
        signal_worker = SignalWorker(RingReader(ring, layout), self._checks, fit, view, audio)
        markers = outlet = None
        with ExitStack() as stack:
            if settings.markers:
                markers = MarkerInlet(find(settings.markers, markers=True), local_clock=True)
                stack.callback(markers.close)
            scores = settings.name if settings.publish_scores else None
            targets = {info.name: list(info.targets) for info in infos}
            targets |= {lesson.target: [lesson.target]} if lesson else {}
            outlets = {m: ScoreOutlet(scores, m, t) for m, t in targets.items()} if scores else {}
            stack.callback(outlets.clear)
            if settings.publish:
                outlet = Outlet(settings.name, header, layout)
                stack.callback(outlet.close, ended=True)
            publisher = stack.enter_context(closing(Publisher(self.id, settings.publisher)))
            self.address, self.listening = publisher.address, publisher.listening
            fitter = stack.enter_context(closing(Fitter(self._stop))) if lesson else None
            self.folder = fitted.folder = make_folder(self.id, settings.out, settings.sessions)
            if bad_spans:  # so that the session screens as it ran
                store_marks_ahead(layout, self.folder / (SESSION_RECORDING + MARKS), bad_spans)
            if lesson and fitter:
                reader = RingReader(ring, layout)
                order = Order(self.folder, lesson, settings.participant or "")
                scorer_of = partial(
                    Scorer,
                    layout=layout,
                    source=name,
                    declared=declared,
                    latency_ms=reader.latency_ms,
                    bad_spans=bad_spans,
                )
                calibration = Calibration(order, fitter, guide, layout.sfreq, scorer_of)
                self._workers.insert(1, Worker(f"The model {lesson.target}", reader, calibration))
            started = Started(
                name,
                layout.sfreq,
                layout.names,
                tuple(infos),
                str(self.folder),
                settings.participant,
                settings.setup,
                now.isoformat(timespec="seconds"),
                self.address,
                tuple(model.path for model in models),
                settings.prevalence,
                conditions,
                header.sender,
                settings.blind,
                lesson.target if lesson else None,
                session=self.id,
            )
            file = stack.enter_context((self.folder / LOG).open("ab", buffering=0))
            self._log = EventLog(started, file, publisher, outlets)
            self._log.emit_each(notices)
            self._resources = stack.pop_all()
        self._recorder = Recorder(self.folder / SESSION_RECORDING, header, layout)
        self._consumers: list[Consumer] = [*self._workers, signal_worker]
        consumers = signal_worker, self._consumers
        self._acquisition = Acquisition(
            source, self._recorder, ring, self._guide, *consumers, self._log, markers, outlet
        )
        self._errors: list[Exception] = []
        self._thread = threading.Thread(target=self._run, name="acquisition")
        self._thread.start()

    def stop(self) -> None:
        """End the session. The remaining events, and the summaries, still follow."""
        self._stop.set()

    def mark(self, text: str) -> None:
        """Record a marker at this moment."""
        self._acquisition.marks.put(Marker(local_clock(), text))

    def rate(self, value: int) -> None:
        """Give the rating that the plan asks for now. Another answer corrects it."""
        self._guide.rate(value)

    @property
    def phase(self) -> str:
        """The name of the current phase."""
        return self._guide.prompt().phase

    def pause(self) -> None:
        """Pause, or go on. A pause is recorded, but counts towards no phase and no verdict."""
        self._guide.requests.put("pause")

    def next_phase(self) -> None:
        """End the fit check or the current phase now."""
        self._guide.requests.put("next")

    def __iter__(self) -> Iterator[Event]:
        """Yield the events. After the last, raise any error that ended the session early."""
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C cannot break an endless wait
                if (event := self._log.queue.get(timeout=1.0)) is None:
                    break
                yield event
        self._log.queue.put(None)
        if self._errors:
            raise self._errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def _guarded(self, work: Callable[..., object], *arguments: object) -> None:
        """Call `work`. If it fails, keep the error for the caller and end the session."""
        try:
            work(*arguments)
        except Exception as error:
            if isinstance(error, OSError):
                error = UserError(
                    f"cannot write to {self.folder}: {error.strerror}. What was recorded is kept. "
                    "Make room, then run `rtscreen report` on that folder."
                )
            self._errors.append(error)
            self.stop()

    def _start(self, work: Callable[..., object], *arguments: object) -> threading.Thread:
        thread = threading.Thread(target=self._guarded, args=(work, *arguments))
        thread.start()
        return thread

    def _run(self) -> None:
        log, settings = self._log, self.settings
        threads = [self._start(consumer.work, log) for consumer in self._consumers]
        syncing = self._start(keep_synced, self._recorder, self._stop)
        self._guarded(self._acquisition.work, self._stop, settings.duration, settings.give_up)
        self.stop()
        self._guarded(self._source.close)
        for consumer, thread in zip(self._consumers, threads, strict=True):
            consumer.wake(last=True)
            thread.join()
        syncing.join()
        self._guarded(self._recorder.close)
        self._guarded(self._conclude)
        log.show("ended", self._checks.seconds)
        self._guarded(self._resources.close)
        log.queue.put(None)

    def _conclude(self) -> None:
        if self._bad_spans and self._checks.seconds:  # tie them to the finished recording
            store_marks(open_recording(self.folder), marks_path(self.folder), self._bad_spans)
        self._log.emit_each(Notice("error", str(error)) for error in self._errors[:1])
        for worker in self._workers:
            if worker.failure:
                self._errors.append(UserError(worker.failure))
            else:
                self._log.emit_each(worker.analyser.conclude())
        summary, settings = SessionSummary(read_events(self.folder)), self.settings
        write_page(
            self.folder, summary, settings.prevalence, show_unvalidated=settings.show_unvalidated
        )
