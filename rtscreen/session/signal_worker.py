"""The consumer that checks the signal itself, and keeps the dashboards and the audio current."""

from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.consumer import Consumer
from rtscreen.session.guided.audio import AudioPlayer
from rtscreen.session.guided.fit import FitStep
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.outputs.live_view import LiveView
from rtscreen.session.ring import RingReader

BACKLOG_SECONDS = 10  # of signal, which wake it early when a file plays faster than real time


class SignalWorker(Consumer):
    """It wakes by the clock, so that dashboards are updated even when no signal comes."""

    def __init__(
        self,
        reader: RingReader,
        checks: SignalEvents,
        fit: FitStep,
        view: LiveView,
        audio: AudioPlayer | None,
    ) -> None:
        super().__init__(reader, checks, view, fit)
        self._checks, self._view, self._audio = checks, view, audio
        self.due = BACKLOG_SECONDS * reader.sfreq
        self.silent = False  # acquisition sets it

    def work(self, log: EventLog) -> None:
        last = False
        while not last:
            last = self._sleep(self._view.period)
            self.due = self._reader.ring.total + BACKLOG_SECONDS * self._reader.sfreq
            self._view.set_watched(log.wants_signal())
            if self._audio:  # first, since the last catching up may raise
                log.emit_each(self._audio.update(ended=last))
            self._catch_up(log, last=last)
            self._view.show(log, self._checks.seconds, silent=self.silent)
