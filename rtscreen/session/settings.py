"""The settings of a live session."""

import math
from dataclasses import dataclass
from pathlib import Path

from rtscreen.errors import UserError


@dataclass(frozen=True)
class SessionSettings:
    out: str | Path | None = None
    duration: float | None = None  # seconds of signal
    setup: str | None = None
    participant: str | None = None
    markers: str | None = None  # an LSL stream's name
    publish: str | None = None  # the name under which the signal goes out on LSL
    give_up: float = 60.0  # seconds without signal that end the session

    def __post_init__(self) -> None:
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise UserError(f"--duration must be above 0 seconds, not {self.duration:g}.")
        if not self.give_up > 0:
            raise UserError(f"--give-up must be above 0 seconds, not {self.give_up:g}.")
