"""The settings of a live session."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.reporting.page import check_prevalence
from rtscreen.session.mirror import LOCAL_ONLY, MirrorSettings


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
    mirror: MirrorSettings = LOCAL_ONLY

    def __post_init__(self) -> None:
        check_prevalence(self.prevalence)
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise UserError(f"--duration must be above 0 seconds, not {self.duration:g}.")
        if not self.give_up > 0:
            raise UserError(f"--give-up must be above 0 seconds, not {self.give_up:g}.")
        code = self.participant
        if code is not None and not re.fullmatch(r"(?=.*\d)[\w-]{1,32}", code, re.ASCII):
            raise UserError(
                "--participant is a code such as P017, never a name: up to 32 letters, digits, "
                "- and _, with at least one digit."
            )
