"""A take is one recording of a visit. A visit that is repeated has several, and one counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import msgspec

from rtscreen.files import SESSION_RECORDING
from rtscreen.files.bad_marks import MARKS
from rtscreen.layout.header import Overrides
from rtscreen.studies.folder import take_folder
from rtscreen.studies.records import Recorded

PHASE_SHARE = 0.5  # of a short phase, that must be clean


class Outcome(msgspec.Struct, frozen=True, tag="take", tag_field="type"):
    """Whether a take is good enough. It holds no result, so a blind operator may see it."""

    participant: str
    visit: str
    take: int
    recording: str
    clean_seconds: float | None  # None while it is being recorded
    needs_repeating: bool
    why: str | None

    def __str__(self) -> str:
        which = f"{self.participant}, visit {self.visit}, take {self.take}"
        if self.needs_repeating:
            return f"{which}, NEEDS REPEATING: {self.why}. It is kept; --repeat makes another."
        return f"{which}, is good enough: {self.clean_seconds or 0:.0f} s are clean."


@dataclass(frozen=True)
class Take:
    study: Path
    record: Recorded
    needed: float  # clean seconds

    @property
    def participant(self) -> str:
        return self.record.participant

    @property
    def visit(self) -> str:
        return self.record.visit

    @property
    def overrides(self) -> Overrides:
        return self.record.overrides

    @cached_property
    def folder(self) -> Path:
        return take_folder(self.study, self.participant, self.visit, self.record.number)

    @property
    def recording(self) -> Path:
        """The session's folder or the file, to be opened with `overrides`."""
        return self.folder / self.record.file

    def marks(self) -> str:
        """Return what stands for the present review: it changes with each one."""
        signal = self.folder / (self.record.file or SESSION_RECORDING)
        try:
            return sha256(Path(f"{signal}{MARKS}").read_bytes()).hexdigest()[:16]
        except FileNotFoundError:
            return "" if signal.exists() else "no signal"

    @property
    def clean_seconds(self) -> float | None:
        """None until it has been measured."""
        return self.record.quality.clean_seconds if self.record.quality else None

    @property
    def shortfall(self) -> str | None:
        """Why it needs repeating, if it does."""
        if (quality := self.record.quality) is None:
            return None
        if quality.unreadable:
            return "it cannot be read"
        planned = self.record.planned
        for phase, seconds in planned.items():
            clean, needed = quality.phases.get(phase, 0), min(self.needed, PHASE_SHARE * seconds)
            if clean < needed:
                return f"{clean // 1:.0f} s of {phase} are clean, and {needed:g} s are needed"
        if not planned and quality.clean_seconds < self.needed:
            return f"{quality.clean_seconds // 1:.0f} s are clean, and {self.needed:g} s are needed"
        return None


def counting(takes: Sequence[Take]) -> Take:
    """Return the last take that is good enough, or else the one with the most clean signal."""
    good = [take for take in takes if take.record.quality and not take.shortfall]
    return good[-1] if good else max(reversed(takes), key=lambda take: take.clean_seconds or 0)


def counted(takes: Sequence[Take]) -> list[Take]:
    """Return the take that counts for each visit, of takes that are in order."""
    by_visit = groupby(takes, lambda take: (take.participant, take.visit))
    return [counting(list(own)) for _, own in by_visit]
