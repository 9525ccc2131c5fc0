"""Which phase of a session each window belongs to, from its markers."""

import math

import numpy as np

from rtscreen.events import Mark
from rtscreen.values import Array

PHASE, BREAK = "rtscreen phase: ", "rtscreen break: "  # each followed by a name
PAUSED, RESUMED = "rtscreen: paused", "rtscreen: resumed"
WHOLE = ""  # the one phase of a session that has no others
OVERLAP = 0.05  # seconds by which a window may reach into the next phase


class Phases:
    """Windows in a break or a pause, or across a change of phase, belong to none."""

    def __init__(self) -> None:
        self._changes: list[tuple[float, str | None]] = [(-math.inf, WHOLE)]
        self._name: str | None = WHOLE

    @property
    def current(self) -> str | None:
        return self._changes[-1][1]

    def mark(self, mark: Mark) -> None:
        if mark.text.startswith((PHASE, BREAK)):
            self._name = mark.text.removeprefix(PHASE) if mark.text.startswith(PHASE) else None
        elif mark.text not in (PAUSED, RESUMED):
            return
        self._changes.append((mark.start, None if mark.text == PAUSED else self._name))

    def divide(self, starts: Array, seconds: float) -> dict[str, Array]:
        """For each phase, which of the windows lie in it."""
        named = any(name for _, name in self._changes)
        ends = [start for start, _ in self._changes[1:]] + [math.inf]
        inside: dict[str, Array] = {}
        for (start, name), end in zip(self._changes, ends, strict=True):
            if name is not None and bool(name) == named:
                now = (starts >= start - OVERLAP) & (starts + seconds <= end + OVERLAP)
                inside[name] = inside.get(name, np.False_) | now
        return inside
