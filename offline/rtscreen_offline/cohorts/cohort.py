"""A cohort: labelled recordings of people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from rtscreen.bundle.manifest import Target
from rtscreen.errors import UserError
from rtscreen.files import files_read, marks_path, open_recording
from rtscreen.files.discontinuities import tamed
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.participants import same_person
from rtscreen.stages.phases import condition_key
from rtscreen.stages.timeline import TOLERANCE

POOLED = "all"  # the condition that stands for every one
NAMED = 12  # the most files, lines or people that a message lists


class Part(Protocol):
    """One of the recordings that a data set packs into a file. Its `repr` keys the cache."""

    def read(self, file: Path) -> Contents: ...


@dataclass(frozen=True)
class Entry:
    """One labelled recording, or one labelled span of a recording."""

    file: Path
    participant: str
    labels: tuple[int, ...]  # 0 or 1, in the order of the targets; empty if they are unreadable
    overrides: Overrides = NO_OVERRIDES
    trial: str = ""  # a person's entries of one trial are never split between folds
    condition: str = ""
    part: Part | None = None
    span: tuple[float, float] | None = None  # seconds from the first sample, gaps included
    phase: str = ""  # of a guided session
    site: str = ""  # this and the next two are for the audit, and empty where they are unknown
    age: float | None = None
    sex: str = ""
    study: Path | None = None  # the folder of the study that it belongs to
    visit: str = ""  # in that study

    def is_in(self, condition: str) -> bool:
        return condition_key(condition) in map(
            condition_key, (self.condition, self.phase or self.condition)
        )

    @property
    def file_name(self) -> str:
        """In a study, all files have the same few names."""
        return f"{self.participant} at {self.visit}" if self.study else self.file.name

    @property
    def name(self) -> str:
        several = self.trial and (self.part or self.span)
        return f"{self.file_name}, trial {self.trial}" if several else self.file_name

    def whole(self) -> Recording:
        """Open the whole recording, which the filters run over as they would at the bedside."""
        if self.part:
            return Recording(self.part.read(self.file), self.overrides)
        return open_recording(self.file, self.overrides)

    def open(self, opened: Recording | None = None) -> Recording:
        """Open only the labelled span of the recording. `opened` is `whole()`, if at hand."""
        recording = self.whole() if opened is None else opened
        if self.span is None:
            return recording
        whole = recording.contents
        times = np.arange(whole.samples) / recording.layout.sfreq
        stamps = (
            tamed(whole.stamps(0, whole.samples), recording.layout.sfreq) if whole.stamps else times
        )
        elapsed = np.diff(stamps, prepend=stamps[0])
        elapsed[elapsed < -TOLERANCE] = 0  # a clock that steps back takes no time off
        first, stop = map(int, np.searchsorted(elapsed.cumsum(), self.span))
        span = replace(
            whole,
            samples=stop - first,
            values=lambda a, b: whole.values(first + a, first + b),
            stamps=lambda a, b: stamps[first + a : first + b],
            bad_spans=[s._replace(start=s.start - self.span[0]) for s in whole.bad_spans],
        )
        return Recording(span, self.overrides)

    def files(self) -> list[Path]:
        """Return every file whose bytes the signal may depend on."""
        if self.file.is_dir() and self.file.suffix.lower() != ".mff":
            held = sorted(path for path in self.file.iterdir() if path.suffix in (".xdf", ".npy"))
            return [*held, *filter(Path.is_file, [marks_path(self.file)])]
        return [self.file] if self.part else files_read(self.file)


@dataclass(frozen=True)
class Cohort:
    name: str  # also the name of its set-up, unless `train` is given another
    entries: tuple[Entry, ...]
    credit: str = "A site's own cohort."
    device: str | None = None
    condition: str | None = None
    cautions: tuple[str, ...] = ()
    simulated: bool = False
    problems: tuple[str, ...] = ()  # found while listing it; reported with those of its files
    left_out: tuple[str, ...] = ()  # while listing it; each gives the reason
    targets: tuple[Target, ...] | None = None  # set where the data set, not the recipe, names them
    asked: str | None = None  # the condition that --condition names

    def select(self, participant: str | None = None, condition: str | None = None) -> "Cohort":
        """Keep one person's entries, or one condition's. Conditions are pooled only on request."""
        entries = self.entries
        if participant is not None:
            entries = tuple(e for e in entries if same_person(e.participant, participant))
            self._require(entries, "participant", participant)
        cohort = replace(self, entries=entries, asked=condition)
        # A row that states no condition may be a session, whose phases tell once it is read.
        return cohort.in_condition() if all(entry.condition for entry in entries) else cohort

    def in_condition(self) -> "Cohort":
        entries, problems = self.entries, self.problems
        if self.asked is not None and self.asked.casefold() != POOLED:
            entries = tuple(entry for entry in entries if entry.is_in(self.asked))
            self._require(entries, "condition", self.asked)
        names = sorted({condition_key(e.condition): e.condition for e in entries}.values())
        if len(names) > 1 and self.asked is None:
            problems += (
                f"It mixes the conditions {', '.join(name or '(none)' for name in names)}. Choose "
                f"one with --condition, or pool them with --condition {POOLED}.",
            )
        named = " and ".join(filter(None, names)) or self.condition
        return replace(self, entries=entries, condition=named, problems=problems)

    def _require(self, chosen: Sequence[Entry], field: str, wanted: str) -> None:
        if self.entries and not chosen:
            known = ", ".join(sorted({getattr(e, field) for e in self.entries} - {""})) or "none"
            raise UserError(f"the cohort {self.name} has no {field} {wanted}. It has: {known}.")


def some(names: Sequence[str]) -> str:
    """Join the first few names for a message, and count the rest."""
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more
