"""Sends dashboards a snapshot each second, and the traces while one of them is watching."""

from rtscreen.layout.header import Layout
from rtscreen.session.consumer import Analyser
from rtscreen.session.guided.fit import FitStep
from rtscreen.session.guided.guide import Guide
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.outputs.traces import STEP, Traces
from rtscreen.stages.timeline import Contiguous

SNAPSHOT_EVERY = 0.95  # seconds


class LiveView(Analyser):
    def __init__(self, layout: Layout, guide: Guide, fit: FitStep) -> None:
        self._traces, self._guide, self._fit = Traces(layout), guide, fit
        self._watched, self.period = False, SNAPSHOT_EVERY

    def set_watched(self, watched: bool) -> None:
        self._watched = self._fit.watched = watched
        self.period = STEP if watched else SNAPSHOT_EVERY

    def push(self, stretch: Contiguous) -> tuple[()]:
        if self._watched:
            self._traces.push(stretch)
        return ()

    def show(self, log: EventLog, seconds: float, *, silent: bool) -> None:
        drawn = self._watched and not silent
        signal = self._traces.signal(self._fit.check.faults) if drawn else None
        log.show("no signal" if silent else "live", seconds, self._guide.prompt(), signal)
