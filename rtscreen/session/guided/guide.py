"""Walks a session through its phases, counting samples, and obeys the operator's keys."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from queue import SimpleQueue
from typing import Literal

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.events import Notice, Prompt, Question
from rtscreen.layout.chunk import Marker
from rtscreen.session.guided.plan import LIVE, Phase
from rtscreen.stages.phases import PAUSED, RESUMED
from rtscreen.stages.ratings import rating_marker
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
        self._question: Question | None = None
        self._answers: SimpleQueue[tuple[Question, int]] = SimpleQueue()
        self.phase_ends = math.inf  # the number of the next phase's first sample, if no key comes
        self.live_from: int | None = None  # the number of the first sample after a calibration
        self.requests: SimpleQueue[Literal["pause", "next", "fitted"]] = SimpleQueue()

    @property
    def finished(self) -> bool:
        return self._phase is _OVER

    @property
    def wanted_audio(self) -> int:
        """Which audio file is to play now, from 1; or 0 for none."""
        return 0 if self._paused else int(self._phase.audio)

    def prompt(self) -> Prompt:
        left = self._left / self._sfreq if self._left < math.inf else None
        question = self._question and replace(self._question)
        return Prompt(self._phase.name, self._phase.prompt, left, self._paused, question)

    def rate(self, value: int) -> None:
        """Take an answer to the open question, from any thread."""
        if (question := self._question) is None:
            raise UserError("no rating is asked for now. A phase asks for one with `rating`.")
        if value not in range(question.lowest, question.highest + 1):
            raise UserError(
                f"a rating of {question.name} is a whole number from {question.lowest} to "
                f"{question.highest}, not {value}."
            )
        self._answers.put((question, int(value)))

    def answers(self, sample: int, stamp: float) -> Iterator[Marker | Notice]:
        """Yield a marker at this sample for each answer that has come."""
        while not self._answers.empty():
            question, value = self._answers.get()
            if question is self._question:
                question.answer = value
                yield Marker(stamp, rating_marker(question.name, value), (sample, sample + 1))
            else:
                yield Notice("rating", f"The rating of {question.name} came too late to count.")

    def _ask(self, phase: Phase) -> Iterator[Notice]:
        """A question stays open, for a correction, until the next one or the next scored phase."""
        if phase.rating or phase.scored or phase is _OVER:
            if self._question and self._question.answer is None:
                yield Notice("rating", f"No rating of {self._question.name} was given.")
            self._question = Question(phase.rating, *phase.scale) if phase.rating else None

    def advance(self, first: int, stamps: Array) -> Iterator[Marker | Prompt | Notice]:
        """Advance over a chunk that starts at sample `first`, and yield each change of phase."""
        yield from self.answers(first, float(stamps[0]))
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
            self._left = float(np.rint(phase.seconds * self._sfreq))
            if phase is LIVE:
                self.live_from = first
            yield from self._ask(phase)
            yield Marker(float(stamps[0]), phase.marker, (first, first + 1))
            yield self.prompt()
        if not self._paused:
            self._left -= len(stamps)
        self.phase_ends = first + len(stamps) + self._left
