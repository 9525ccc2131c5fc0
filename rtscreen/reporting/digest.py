"""What the report needs of a session's events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from rtscreen.errors import UserError
from rtscreen.events import (
    LOG,
    VERSION,
    AnyEvent,
    Background,
    Event,
    Fit,
    Gap,
    Mark,
    Notice,
    Settled,
    Started,
    Summary,
    Window,
    decode,
)


def read_events(folder: Path) -> Iterator[AnyEvent]:
    """The session's record. A line that a crash or a full disk cut short is passed over."""
    if not (folder / LOG).is_file():
        raise UserError(f"{folder} is no session's folder: it has no {LOG}.")
    with (folder / LOG).open("rb") as file:
        for line in file:
            try:
                event = decode(line)
            except msgspec.ValidationError as error:
                raise UserError(
                    f"{folder / LOG} is damaged, or from a newer rtscreen: {error}."
                ) from error
            except msgspec.DecodeError:
                continue
            if event.version > VERSION:
                raise UserError(f"{folder} comes from a newer rtscreen. Upgrade rtscreen.")
            yield event


@dataclass
class ModelDigest:
    starts: dict[int, float] = field(default_factory=dict)  # of the usable windows, by index
    courses: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    seconds: float = 0.0  # of one window
    background: Background | None = None
    summary: Summary | None = None


class Digest:
    def __init__(self, events: Iterable[Event]) -> None:
        self.started: Started | None = None
        self.models: dict[str, ModelDigest] = defaultdict(ModelDigest)
        self.gaps: list[Gap] = []
        self.marks: list[Mark] = []
        self.notices: Counter[str] = Counter()
        self.fit: Fit | None = None
        self.seconds = 0.0
        for event in events:
            self._take(event)

    def _take(self, event: Event) -> None:
        match event:
            case Started():
                self.started = event
            case Window():
                model = self.models[event.model]
                model.seconds = event.seconds
                self.seconds = max(self.seconds, event.start + event.seconds)
                if event.usable:
                    model.starts[event.index] = event.start
                for electrode, fault in event.channels.items():
                    model.faults[electrode][fault] += 1
            case Settled():
                model = self.models[event.model]
                starts = [model.starts.pop(index) for index in event.indices]
                for target, scores in event.scores.items():
                    model.courses[target] += zip(starts, scores, strict=True)
            case Background():
                self.models[event.model].background = event
            case Summary():
                self.models[event.model].summary = event
            case Gap():
                self.gaps.append(event)
            case Mark():
                self.marks.append(event)
                self.seconds = max(self.seconds, event.start)
            case Notice():
                self.notices[event.message] += 1
            case Fit():
                self.fit = event
