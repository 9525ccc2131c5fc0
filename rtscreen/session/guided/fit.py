"""The fit check at a session's start: it reports faulty electrodes until there are none."""

from collections.abc import Iterator, Sequence

from rtscreen.events import Fit, ModelInfo
from rtscreen.layout.header import Layout
from rtscreen.quality.electrode_check import FitCheck
from rtscreen.session.consumer import Analyser
from rtscreen.session.guided.guide import FIT_CHECK, Guide
from rtscreen.stages.timeline import Contiguous


class FitStep(Analyser):
    def __init__(self, layout: Layout, models: Sequence[ModelInfo], guide: Guide) -> None:
        self._layout, self._guide, self.check = layout, guide, FitCheck(layout)
        self._needed = {name for model in models for name in model.electrodes} or set(layout.names)
        self._reported: dict[str, str] | None = None
        self.watched = False  # while a dashboard shows the faults, the check goes on after a pass

    def push(self, stretch: Contiguous) -> Iterator[Fit]:
        fitting = self._reported != {} and stretch.start < FIT_CHECK.seconds
        if fitting or self.watched:
            self.check.push(stretch)
        if fitting and self.check.faults:
            pairs = zip(self._layout.names, self.check.faults, strict=True)
            faults = {name: fault for name, fault in pairs if fault and name in self._needed}
            if not faults:  # first, so that whoever hears of the pass finds the plan ready to begin
                self._guide.requests.put("fitted")
            if faults != self._reported:
                self._reported = faults
                yield Fit(stretch.start + len(stretch.samples) / self._layout.sfreq, faults)
