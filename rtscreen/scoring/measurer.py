"""Measures one source, with no model: it takes contiguous samples and yields events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from rtscreen.events import Event, Measure, Trend
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.measures.estimates import FEWEST_SECONDS, Estimates
from rtscreen.measures.eyes import EyePhases, eyes_in
from rtscreen.measures.lines import Lines
from rtscreen.measures.montage import Montage
from rtscreen.measures.recent import Recent
from rtscreen.measures.segments import SECONDS, Segmenter, Segments
from rtscreen.measures.tally import Tally
from rtscreen.quality.amplitude import AmplitudeCheck
from rtscreen.scoring.windows import Windows
from rtscreen.stages.artefacts import SFREQ
from rtscreen.stages.gate import OPEN
from rtscreen.stages.graph import GraphSettings, SignalWindow
from rtscreen.stages.phases import WHOLE
from rtscreen.stages.timeline import Contiguous

BATCH_SECONDS = 4  # live, it works this seldom
OFFSET_SECONDS = 0.37  # and this long after a whole second, when no model's window ends
BATCH_ROWS = 1024  # electrode-seconds at a time, so that a file's arrays stay in the CPU's cache


class Measurer:
    def __init__(
        self,
        layout: Layout,
        markers: Sequence[Marker] = (),
        *,
        bad_spans: Sequence[BadSpan] = (),
        live: bool = False,
    ) -> None:
        """A `live` one also yields the trend."""
        electrodes = tuple((name,) for name in layout.names)
        settings = GraphSettings(electrodes, SFREQ, 1.0, (), OPEN, 0.0, accepts_counts=True)
        self._layout, self._montage, self._phases = layout, Montage(layout), EyePhases()
        self._windows = Windows(
            settings, layout, None, markers, every=True, phases=self._phases, bad_spans=bad_spans
        )
        self.expect = self._windows.expect
        self._segmenter = Segmenter(layout, self._montage.names)
        self._lines, self._amplitude = Lines(self._montage.names), AmplitudeCheck(layout)
        self._waiting: list[SignalWindow] = []
        self._tallies: dict[str, Tally] = {}
        self._seconds: Counter[str] = Counter()  # by phase
        self._at_wrong_rate = 0  # samples, less those at the right one
        self._recent = Recent(self._montage) if live else None
        self._first_minute: dict[str, Measure] = {}

    @property
    def due(self) -> int:
        """How many samples the stream must reach before there is a batch to work on."""
        seconds = BATCH_SECONDS - 1 - len(self._waiting) + OFFSET_SECONDS
        return self._windows.graph.due + round(seconds * self._layout.sfreq)

    def push(self, stretch: Contiguous) -> Iterator[Event]:
        if stretch.fresh:
            yield from self._work()
            yield from self._segmenter.close()
        self._amplitude.push(stretch.samples)
        self._at_wrong_rate += len(stretch.samples) * (1 if stretch.wrong_sfreq else -1)
        self._waiting += [window for window, _ in self._windows.push(stretch)]
        if len(self._waiting) >= BATCH_SECONDS:
            end = self._waiting[-1].start + 1
            yield from self._work()
            if self._recent:
                yield self._trend(self._recent, end)

    def finish(self) -> Iterator[Event]:
        self._windows.finish()
        yield from self._work()
        yield from self._segmenter.close()
        yield from self._lines.finish()

    def conclude(self) -> Iterator[Event]:
        """Yield the measures of each phase. Call `finish` first."""
        phases = {name: phase for name, phase in self._phases.named.items() if name}
        if not phases or (not self._phases.guided and self._seconds[""] >= FEWEST_SECONDS):
            phases = {"": WHOLE} | phases
        empty = Tally(self._montage.rows)
        estimates = {name: self._estimates(self._tallies.get(name, empty)) for name in phases}
        eyes = {name: eyes_in(p.condition) or eyes_in(name) for name, p in phases.items()}
        order = list(phases)
        opened = [name for name in order if eyes[name] == "eyes open"]
        for at, (name, own) in enumerate(estimates.items()):
            event = own.event(name or None, float(self._seconds[name]))
            if opened and eyes[name] == "eyes closed":
                nearest = min((abs(order.index(other) - at), other) for other in opened)[1]
                reactivity = own.reactivity(estimates[nearest])
            elif opened and "eyes closed" in eyes.values():
                reactivity = own.empty("it is given with the eyes-closed phase")
            else:
                reactivity = own.empty("it needs a phase with eyes closed and one with eyes open")
            event.values["alpha_reactivity"] = reactivity
            yield event

    def _work(self) -> Iterator[Event]:
        waiting, self._waiting = self._waiting, []
        size = max(BATCH_SECONDS, BATCH_ROWS // len(self._layout.eeg))
        for first in range(0, len(waiting), size):
            artefacts, segments = self._segmenter.push(waiting[first : first + size])
            yield from artefacts
            if segments:
                self._add(segments)

    def _add(self, segments: Segments) -> None:
        self._lines.push(segments)
        density, clean = self._montage.to_rows(segments.density, segments.clean)
        stop = 0
        for phase, run in groupby(segments.starts, lambda start: self._phases.of(start, SECONDS)):
            starts = list(run)
            part = slice(stop, stop := stop + len(starts))
            if self._recent:
                self._recent.add(starts[0], density[part], clean[part], counted=phase is not None)
            if phase is not None:
                if phase.name not in self._tallies:
                    self._tallies[phase.name] = Tally(self._montage.rows)
                tally = self._tallies[phase.name]
                tally.add(starts[0], density[part], clean[part])
                self._seconds[phase.name] = tally.covered

    def _estimates(self, tally: Tally) -> Estimates:
        refusal = None
        if self._at_wrong_rate > 0:
            refusal = "the samples do not come at the stated rate"
        elif self._amplitude.complaint:
            refusal = "the signal's size cannot be EEG in its stated unit"
        return Estimates(tally, self._montage, self._layout, self._lines.bins, refusal)

    def _trend(self, recent: Recent, end: float) -> Trend:
        if not self._first_minute and recent.has_first_minute:
            self._first_minute = self._estimates(recent.first_minute).values()
        now = self._estimates(recent.tally(end))
        return Trend(end, recent.clean_seconds, now.values(), self._first_minute, now.shares())
