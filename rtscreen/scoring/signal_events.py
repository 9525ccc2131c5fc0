"""Events about the signal itself, with or without a model: gaps, markers, a wrong rate or unit."""

import math
from collections.abc import Iterable, Iterator

from rtscreen.errors import UserError
from rtscreen.events import Event, Gap, Mark, Notice, Rating
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.quality.amplitude import AmplitudeCheck
from rtscreen.stages.markers import MarkerTimes
from rtscreen.stages.phases import PHASE, Phases
from rtscreen.stages.ratings import read_rating
from rtscreen.stages.timeline import Contiguous


class SignalEvents:
    def __init__(self, layout: Layout, markers: Iterable[Marker] = (), *, scoring: bool) -> None:
        """While `scoring`, a wrong unit or rate is an error; otherwise it is only a notice."""
        self._sfreq, self._scoring = layout.sfreq, scoring
        self._amplitude = AmplitudeCheck(layout)
        self._told: set[str] = set()
        self._rate_complaint = ""
        self._at_wrong_rate = 0  # samples, less those at the right one
        self._markers = MarkerTimes(layout.sfreq, markers)
        self.expect = self._markers.add
        self._scored = Phases()  # without the breaks, in which a rating is about the phase before
        self.seconds = 0.0

    def push(self, stretch: Contiguous) -> Iterator[Event]:
        yield from (Gap(*gap) for gap in stretch.breaks)
        self.seconds = stretch.start + len(stretch.samples) / self._sfreq
        yield from self._marks(self._markers.push(stretch))
        self._at_wrong_rate += len(stretch.samples) * (1 if stretch.wrong_sfreq else -1)
        if stretch.wrong_sfreq:
            self._rate_complaint = (
                f"The source declares {self._sfreq:g} Hz, but its stamps show "
                f"{stretch.wrong_sfreq:.0f} samples a second. Nothing is scored meanwhile. "
                "Correct the sender, or give the true rate with --sfreq."
            )
            yield from self._tell("rate", self._rate_complaint)
        self._amplitude.push(stretch.samples)
        if complaint := self._amplitude.complaint:
            if self._amplitude.certain and self._scoring:
                raise UserError(complaint)
            yield from self._tell("unit", complaint)

    def _marks(self, placed: Iterable[tuple[float, str]]) -> Iterator[Event]:
        for start, text in placed:
            yield Mark(start, text)
            if text.startswith(PHASE):
                self._scored.mark(start, text)
            elif rating := read_rating(text):
                phase = self._scored.of(math.inf, 0.0)
                yield Rating(start, *rating, (phase and phase.name) or None)

    def _tell(self, code: str, message: str) -> Iterator[Event]:
        if code not in self._told:
            self._told.add(code)
            yield Notice(code, message)

    def finish(self) -> Iterator[Event]:
        yield from self._marks(self._markers.finish())
        complaint = self._rate_complaint if self._at_wrong_rate > 0 else self._amplitude.complaint
        if complaint and self._scoring:
            raise UserError(complaint)
