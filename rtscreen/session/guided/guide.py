"""Walks a session through its phases, counting samples, and obeys the operator's keys."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from queue import SimpleQueue
from typing import Literal

from rtscreen.events import Prompt
from rtscreen.layout.chunk import Marker
from rtscreen.session.guided.plan import Phase
from rtscreen.stages.phases import PAUSED, RESUMED
from rtscreen.values import Array

FIT_CHECK = Phase("fit check", 120, "Adjust the electrodes until each one is good.", scored=False)
_FREE = Phase("", math.inf)  # an unguided session
_OVER = Phase("end", math.inf, scored=False)


class Guide:
    """It reports phases only through recorded markers, so a replay has the same phases."""

    def __init__(self, phases: Sequence[Phase], sfreq: float) -> None:
        self._sfreq = sfreq
        self._next = deque((FIT_CHECK, *phases, _OVER) if phases else ())
        self._phase = _FREE
        self._left = 0 if phases else math.inf  # samples
        self._paused = False
        self.requests: SimpleQueue[Literal["pause", "next", "fitted"]] = SimpleQueue()

    @property
    def finished(self) -> bool:
        return self._phase is _OVER

    @property
    def wants_audio(self) -> bool:
        return self._phase.audio and not self._paused

    def prompt(self) -> Prompt:
        left = self._left / self._sfreq if self._left < math.inf else None
        return Prompt(self._phase.name, self._phase.prompt, left, self._paused)

    def advance(self, first: int, stamps: Array) -> Iterator[Marker | Prompt]:
        """Advance over a chunk that starts at sample `first`, and yield each change of phase."""
        while not self.requests.empty():
            request = self.requests.get()
            if request == "pause":
                self._paused = not self._paused
                yield Marker(
                    float(stamps[0]), PAUSED if self._paused else RESUMED, (first, first + 1)
                )
                yield self.prompt()
            elif self._next and (request == "next" or self._phase is FIT_CHECK):
                self._left = 0
        while not self._paused and self._left < len(stamps):
            first, stamps = first + int(self._left), stamps[int(self._left) :]
            phase = self._phase = self._next.popleft()
            self._left = math.inf if self.finished else round(phase.seconds * self._sfreq)
            yield Marker(float(stamps[0]), phase.marker, (first, first + 1))
            yield self.prompt()
        if not self._paused:
            self._left -= len(stamps)
