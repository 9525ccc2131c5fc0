"""A model that begins in the middle of a stream, at a sample that timing cannot move."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from rtscreen.events import Event, Summary, Window
from rtscreen.layout.chunk import Marker
from rtscreen.scoring.scorer import Scorer
from rtscreen.session.guided.plan import LIVE
from rtscreen.stages.graph import GraphSettings
from rtscreen.stages.timeline import Contiguous

FIRST_SCORE = 1.0  # seconds after the plan's end, at which the first scored window ends
LONGEST_LEAD = 10.0  # seconds before the plan's end that a model may need


class Takeover:
    """Live sessions and `screen` both use it, and so give the same scores.

    The filters settle on the end of the last block, so that the first score comes without a wait.
    """

    def __init__(
        self,
        scorer: Scorer,
        graph: GraphSettings,
        sfreq: float,
        plan_end: int,
        markers: Iterable[Marker] = (),
    ) -> None:
        self._scorer, self._sfreq = scorer, sfreq
        self._settling = math.ceil(graph.settling_seconds / graph.seconds)  # windows
        lead = (self._settling + 1) * graph.seconds - FIRST_SCORE
        self._first = max(0, plan_end - round(lead * sfreq))
        self._begun = self._live = False
        self._unreported: Counter[str] = Counter()  # the settling windows, by reason
        for marker in markers:
            self.expect(marker)

    @property
    def due(self) -> int:
        return self._scorer.due

    def expect(self, marker: Marker) -> None:
        """Take each of the stream's markers, in order. Those of the plan do not concern it."""
        if self._live:
            self._scorer.expect(marker)
        self._live |= marker.text == LIVE.marker

    def push(self, stretch: Contiguous) -> Iterator[Event]:
        if not self._begun:
            skipped = max(0, self._first - stretch.first)
            if skipped >= len(stretch.samples):
                return
            self._begun = True
            stretch = stretch._replace(
                samples=stretch.samples[skipped:],
                stamps=stretch.stamps[skipped:],
                first=stretch.first + skipped,
                start=stretch.start + skipped / self._sfreq,
                fresh=True,
                breaks=(),
            )
            self._scorer.expect(Marker(float(stretch.stamps[0]), LIVE.marker))
        for event in self._scorer.push(stretch):
            if isinstance(event, Window) and event.index < self._settling:
                self._unreported[event.reason or ""] += 1
            else:
                yield event

    def finish(self) -> Iterator[Event]:
        return self._scorer.finish()

    def conclude(self) -> Iterator[Event]:
        for event in self._scorer.conclude():
            if isinstance(event, Summary):  # leave out the windows that were not reported
                event.windows -= self._unreported.total()
                event.unusable = dict(Counter(event.unusable) - self._unreported)
            yield event
