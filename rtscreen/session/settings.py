"""The settings of a live session."""

import math
from dataclasses import dataclass
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.messaging.publisher import LOCAL_ONLY, PublisherSettings
from rtscreen.participants import check_code
from rtscreen.reporting.page import check_prevalence


@dataclass(frozen=True)
class SessionSettings:
    out: str | Path | None = None  # the session's folder
    sessions: str | Path = "sessions"  # where a folder is made for it otherwise
    duration: float | None = None  # seconds of signal
    setup: str | None = None
    participant: str | None = None
    phases: str | Path | None = None
    audio: str | Path | None = None
    prevalence: float | None = None  # for the report
    markers: str | None = None  # an LSL stream's name
    publish: str | None = None  # the name under which the signal goes out on LSL
    publish_scores: str | None = None  # the same for scores; each model's name is added
    give_up: float = 60.0  # seconds without signal that end the session
    show_unvalidated: bool = False  # scores without grounds, marked as such
    mirror: PublisherSettings = LOCAL_ONLY

    def __post_init__(self) -> None:
        check_prevalence(self.prevalence)
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise UserError(f"--duration must be above 0 seconds, not {self.duration:g}.")
        if not self.give_up > 0:
            raise UserError(f"--give-up must be above 0 seconds, not {self.give_up:g}.")
        check_code(self.participant)
