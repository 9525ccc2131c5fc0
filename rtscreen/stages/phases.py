"""The phases of a session, as its markers record them."""

import math
import re
from bisect import bisect_right
from typing import NamedTuple

PHASE, BREAK = "rtscreen phase: ", "rtscreen break: "  # each followed by a name
PAUSED, RESUMED = "rtscreen: paused", "rtscreen: resumed"
OVERLAP = 0.05  # seconds by which a window may reach into the next phase
_WITH_CONDITION = re.compile(r"(.*) \(condition: (.*)\)", re.DOTALL)


class ScoredPhase(NamedTuple):
    name: str
    condition: str  # what the person does in it; the name, unless the plan gives another

    @property
    def marker(self) -> str:
        same = self.condition == self.name
        return PHASE + (self.name if same else f"{self.name} (condition: {self.condition})")


WHOLE = ScoredPhase("", "")  # the one phase of a session without a plan


def condition_key(condition: str) -> str:
    """Give one spelling to `Rest, eyes closed` and `rest_eyes-closed`."""
    return " ".join(re.findall(r"[^\W_]+", condition.casefold()))


def is_planned(text: str) -> bool:
    """Whether a marker starts a phase or a break of a plan."""
    return text.startswith((PHASE, BREAK))


class Phases:
    def __init__(self, *, planned: bool = False) -> None:
        """In a `planned` session, what comes before the first phase belongs to none."""
        self.planned = planned
        self.named: dict[str, ScoredPhase] = {}  # in the order in which they began
        self._unpaused: ScoredPhase | None = WHOLE
        self._starts, self._phases = [-math.inf], list[ScoredPhase | None]([WHOLE])

    def mark(self, start: float, text: str) -> None:
        if is_planned(text):
            self.planned, self._unpaused = True, None
            if text.startswith(PHASE):
                name = text.removeprefix(PHASE)
                both = _WITH_CONDITION.fullmatch(name)
                phase = ScoredPhase(*both.groups()) if both else ScoredPhase(name, name)
                self._unpaused = self.named[phase.name] = phase
        elif text not in (PAUSED, RESUMED):
            return
        self._starts.append(max(start, self._starts[-1]))
        self._phases.append(None if text == PAUSED else self._unpaused)

    def of(self, start: float, seconds: float) -> ScoredPhase | None:
        """Return a window's phase, or None if it is in a break or a pause, or spans two phases."""
        at = bisect_right(self._starts, start + OVERLAP)
        if at < len(self._starts) and start + seconds > self._starts[at] + OVERLAP:
            return None
        phase = self._phases[at - 1]
        return None if self.planned and phase is WHOLE else phase
