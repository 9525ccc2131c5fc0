"""What the report needs of a session's events."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rtscreen.events import (
    AnyEvent,
    Artefact,
    Background,
    Calibrated,
    Event,
    Fit,
    Gap,
    Mark,
    Measures,
    ModelInfo,
    Notice,
    Rating,
    Settled,
    Started,
    Summary,
    Window,
)
from rtscreen.reporting.event_log import Record
from rtscreen.stages.phases import BREAK, PHASE, condition_key, is_planned
from rtscreen.stages.ratings import read_rating
from rtscreen.verdicts import blind
from rtscreen.verdicts.display import has_grounds

WARNINGS = ("unit", "rate", "error", "interrupted")  # notices that belong on the first page
Course = list[tuple[float, float]]  # each window's start and settled score


def read_events(folder: Path) -> Iterator[AnyEvent]:
    """Read the session's events, skipping damaged lines and events of unknown types."""
    return iter(Record(folder))


@dataclass
class ModelSummary:
    info: ModelInfo | None = None  # None where it is not among those that the session started with
    starts: dict[int, float] = field(default_factory=dict)  # of the usable windows, by index
    # By target and index: the score, and whether it has grounds, if the record says.
    settled: dict[str, dict[int, tuple[float, bool | None]]] = field(default_factory=dict)
    faults: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    seconds: float = 0.0  # of one window
    background: Background | None = None
    summary: Summary | None = None

    @property
    def electrodes(self) -> tuple[str, ...]:
        if self.info:
            return self.info.electrodes
        return tuple((self.background and self.background.spectrum) or self.faults)


class SessionSummary:
    """Gathers a session's events for its report. Some may be missing, or come out of order."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.started: Started | None = None
        self.session = ""
        self.models: dict[str, ModelSummary] = defaultdict(ModelSummary)
        self.gaps: list[Gap] = []
        self.marks: list[Mark] = []
        self.notices: Counter[str] = Counter()
        self.codes: set[str] = set()  # of the notices
        self.warnings: list[str] = []
        self.artefacts: list[Artefact] = []
        self.measures: dict[str | None, Measures] = {}  # by phase
        self.fit: Fit | None = None
        self.calibrated: Calibrated | None = None
        self.seconds = 0.0  # up to the last window or marker
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self._add_event(event)
        self.marks.sort(key=lambda mark: mark.start)

    def forget_results(self) -> None:
        """Keep only what happened in the session, so that it can be screened again."""
        self.artefacts, self.measures = [], {}
        self.models.update({name: ModelSummary(model.info) for name, model in self.models.items()})

    @property
    def summaries(self) -> list[Summary]:
        return [model.summary for model in self.models.values() if model.summary]

    @property
    def unfinished(self) -> bool:
        return len(self.summaries) < len(self.models)

    @property
    def blind(self) -> bool:
        """The record says so twice, so that one damaged line unblinds nobody."""
        return bool(self.started and self.started.blind) or blind.NOTICE in self.codes

    @property
    def ratings(self) -> list[Rating]:
        """The last answer to each question about each block."""
        last: dict[tuple[float, str], Rating] = {}
        block, phase = 0.0, None
        for mark in self.marks:
            if mark.text.startswith(PHASE):
                block, phase = mark.start, _phase_name(mark)
            elif rating := read_rating(mark.text):
                last[block, rating[0]] = Rating(mark.start, *rating, phase)
        return list(last.values())

    @property
    def line_frequencies(self) -> list[str]:
        """The frequencies of narrow interference, the longest-lasting first."""
        seconds: dict[str, float] = defaultdict(float)
        for artefact in self.artefacts:
            if artefact.hz:
                seconds[f"{round(2 * artefact.hz) / 2:g}"] += artefact.seconds
        return sorted(seconds, key=lambda hz: -seconds[hz])

    @property
    def phase_starts(self) -> list[tuple[float, str]]:
        """When each phase or break began, and its name."""
        annotated = {condition_key(phase) for phase in self.measures if phase}
        return [
            (mark.start, _phase_name(mark))
            for mark in self.marks
            if is_planned(mark.text) or condition_key(mark.text) in annotated
        ]

    def courses(self, summary: Summary, show_unvalidated: bool) -> tuple[dict[str, Course], bool]:
        """Return the scores to draw, by target, and whether any of them is unvalidated."""
        model, courses, unvalidated = self.models[summary.model], {}, False
        changes = [mark for mark in self.marks if is_planned(mark.text)]
        for target, outcome in summary.targets.items():
            course = []
            for index, (score, grounded) in sorted(model.settled.get(target, {}).items()):
                if (start := model.starts.get(index)) is None:
                    continue
                if grounded is None:
                    grounded = _phase_has_grounds(summary, target, changes, start)
                if (validated := grounded and has_grounds(outcome)) or show_unvalidated:
                    unvalidated |= not validated
                    course.append((start, score))
            if course:
                courses[target] = course
        return courses, unvalidated

    def _add_event(self, event: Event) -> None:
        self.session = self.session or event.session
        match event:
            case Started():
                self.started = event
                for info in event.models:
                    self.models[info.name].info = info
            case Window():
                model = self.models[event.model]
                model.seconds = event.seconds
                self.seconds = max(self.seconds, event.start + event.seconds)
                if event.usable:
                    model.starts[event.index] = event.start
                for electrode, fault in event.channels.items():
                    model.faults[electrode][fault] += 1
            case Settled():
                for target, scores in event.scores.items():
                    grounds = [*event.grounded.get(target, ()), *[None] * len(scores)]
                    self.models[event.model].settled.setdefault(target, {}).update(
                        zip(event.indices, zip(scores, grounds, strict=False), strict=False)
                    )
            case Background():
                self.models[event.model].background = event
            case Summary():
                self.models[event.model].summary = event
            case Artefact():
                self.artefacts.append(event)
            case Measures():
                self.measures[event.phase] = event
            case Gap():
                self.gaps.append(event)
            case Mark():
                self.marks.append(event)
                self.seconds = max(self.seconds, event.start)
            case Notice():
                self.notices[event.message] += 1
                self.codes.add(event.code)
                if event.code in WARNINGS and event.message not in self.warnings:
                    self.warnings.append(event.message)
            case Calibrated():
                self.calibrated = event
                if event.model:
                    self.models[event.model.name].info = event.model
            case Fit():
                self.fit = event


def _phase_name(mark: Mark) -> str:
    return mark.text.removeprefix(PHASE).removeprefix(BREAK).split(" (condition")[0]


def _phase_has_grounds(summary: Summary, target: str, changes: list[Mark], start: float) -> bool:
    """In older logs a window has no `grounded`: it has grounds if its phase got a verdict."""
    if not summary.phases:
        return True
    index = bisect(changes, start, key=lambda mark: mark.start)
    name = changes[index - 1].text.removeprefix(PHASE) if index else ""
    outcome = summary.phases.get(name, {}).get(target)
    return outcome is not None and has_grounds(outcome)
