"""The thread that watches the signal itself, and feeds the dashboards."""

import contextlib
import time
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from rtscreen.events import Fit, ModelInfo, Notice, State
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.quality.electrode_check import FitCheck
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.guided.audio import AudioPlayer
from rtscreen.session.guided.guide import FIT_CHECK, Guide
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.outputs.traces import STEP, Traces
from rtscreen.session.ring import Ring
from rtscreen.session.ring_reader import RingReader
from rtscreen.stages.timeline import Contiguous

SNAPSHOT_EVERY = 0.95  # seconds
SYNC_EVERY = 10.0
BEHIND_SECONDS = 10  # of signal that may gather between two ticks, when it comes faster than life


class SignalWorker:
    def __init__(
        self,
        ring: Ring,
        layout: Layout,
        guide: Guide,
        models: Sequence[ModelInfo],
        music: AudioPlayer | None,
    ) -> None:
        self._reader = RingReader(ring, layout)
        self._ring, self._behind = ring, BEHIND_SECONDS * layout.sfreq
        self._guide, self._music = guide, music
        self._view, self._fit = Traces(layout), FitCheck(layout)
        self._names = layout.names
        self._needed = {name for model in models for name in model.electrodes} or set(layout.names)
        self._misfits: dict[str, str] | None = None  # as last reported
        self._calls: SimpleQueue[bool] = SimpleQueue()
        self.watch = SignalEvents(layout, scoring=bool(models))
        self.markers: SimpleQueue[Marker] = SimpleQueue()
        self.due = self._behind
        self.silent = False

    def wake(self, *, last: bool = False) -> None:
        self._calls.put(last)

    def work(self, journal: EventLog, recorder: Recorder) -> None:
        last = watched = False
        synced = time.monotonic()
        while not last:
            with contextlib.suppress(Empty):
                last = self._calls.get(timeout=STEP if watched else SNAPSHOT_EVERY)
            self.due = self._ring.total + self._behind
            while not self.markers.empty():
                self.watch.expect(self.markers.get())
            watched = journal.wants_signal()
            for run in self._reader.runs(last=last):
                self._look(run, journal, watched=watched)
            playing = self._guide.wants_audio and not last
            if self._music and (failure := self._music.keep(playing=playing)):
                journal.emit(Notice("audio", failure))
            signal = self._view.signal(self._fit.faults) if watched and not self.silent else None
            state: State = "no signal" if self.silent else "live"
            journal.show(state, self.watch.seconds, self._guide.prompt(), signal)
            if time.monotonic() - synced > SYNC_EVERY:
                recorder.sync()
                synced = time.monotonic()
        for event in self.watch.finish():
            journal.emit(event)

    def _look(self, run: Contiguous, journal: EventLog, *, watched: bool) -> None:
        for event in self.watch.push(run):
            journal.emit(event)
        fitting = self._misfits != {} and run.start < FIT_CHECK.seconds
        if watched:
            self._view.push(run)
        if watched or fitting:
            self._fit.push(run)
        if fitting and self._fit.faults:
            found = zip(self._names, self._fit.faults, strict=True)
            misfits = {name: fault for name, fault in found if fault and name in self._needed}
            if misfits != self._misfits:
                self._misfits = misfits
                journal.emit(Fit(self.watch.seconds, misfits))
            if not misfits:
                self._guide.requests.put("fitted")
