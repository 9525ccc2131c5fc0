"""The settings of a live session. Each has the name of its option of `rtscreen run`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.messaging.publisher import PublisherSettings
from rtscreen.participants import check_code
from rtscreen.reporting.page import check_prevalence


@dataclass(frozen=True, kw_only=True)
class SessionSettings:
    out: str | Path | None = None  # the session's folder
    sessions: str | Path = "sessions"  # where a folder is made for it otherwise
    duration: float | None = None  # seconds of signal
    setup: str | None = None
    participant: str | None = None
    phases: str | Path | None = None
    calibrate: str | Path | None = None  # a plan, after which the person's own model goes live
    audio: str | Path | Sequence[str | Path] | None = None
    prevalence: float | None = None  # for the report
    markers: str | None = None  # an LSL stream's name
    publish: bool = False  # whether the signal goes out on LSL
    publish_scores: bool = False  # whether each model's scores do
    name: str = "rtscreen"  # of the published stream; a stream of scores adds its model's name
    give_up: float = 60.0  # seconds without signal that end the session
    show_unvalidated: bool = False  # whether scores without grounds are shown, marked as such
    blind: bool = False  # whether the operator is shown only the signal and its quality
    listen: str | None = None  # HOST or HOST:PORT, for other people's monitors
    keys: str | Path | None = None  # the beds' folder, from `rtscreen keys`
    publisher: PublisherSettings = field(init=False)  # `listen` and `keys`, checked

    def __post_init__(self) -> None:
        object.__setattr__(self, "publisher", PublisherSettings(self.listen, self.keys))
        check_prevalence(self.prevalence)
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise UserError(f"--duration must be above 0 seconds, not {self.duration:g}.")
        if not self.give_up > 0:
            raise UserError(f"--give-up must be above 0 seconds, not {self.give_up:g}.")
        check_code(self.participant)
        for option in ("publish", "publish_scores"):
            if isinstance(name := getattr(self, option), str):
                raise UserError(
                    f"{option} is True or False. To name the stream, give {option}=True, "
                    f"name={name!r}."
                )
        if self.calibrate and self.phases:
            raise UserError("--calibrate has phases of its own. Leave out --phases.")
        if self.calibrate and self.participant is None:
            raise UserError("--calibrate makes one person's own model: give --participant CODE.")
        if self.blind and (self.show_unvalidated or self.publish_scores):
            option = "--show-unvalidated" if self.show_unvalidated else "--publish-scores"
            raise UserError(
                f"--blind keeps scores from the operator, and {option} would give them out. "
                "Leave one of them out, here and in the site file."
            )

    @property
    def audio_files(self) -> Sequence[str | Path]:
        return [self.audio] if isinstance(self.audio, str | Path) else self.audio or ()
