"""What a monitor knows of its beds."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from rtscreen.dashboard.plain_text import Transcript
from rtscreen.escaping import printable
from rtscreen.events import AnyEvent, Notice, Signal, Snapshot, Trend

TICK = 0.2  # seconds
SILENT_AFTER = 1.6  # without a snapshot; with a tick, a silent bed is marked within 2 s
KEPT = 600.0  # how long an ended bed stays in view
TRENDS = 150  # kept for drawing
SILENT = "silent"


@dataclass
class Bed:
    snapshot: Snapshot
    heard: float
    silent: bool = False
    signal: Signal | None = None
    trends: tuple[Trend, ...] = ()  # those since this monitor began to watch

    @property
    def session(self) -> str:
        return self.snapshot.session

    @property
    def name(self) -> str:
        return _name(self.snapshot)

    @property
    def state(self) -> str:
        return SILENT if self.silent else self.snapshot.state

    @property
    def alarming(self) -> bool:
        return self.state in (SILENT, "no signal")

    def shown(self) -> Snapshot:
        """Return the snapshot to draw. That of a silent bed is marked, so as not to look live."""
        if not self.silent:
            return self.snapshot
        text = f"Nothing from this session for {time.monotonic() - self.heard:.0f} s."
        return replace(self.snapshot, state="no signal", notice=text)


class Ward:
    def __init__(self) -> None:
        self.beds: dict[str, Bed] = {}  # by session
        self.notice: str | None = None  # the latest about the monitor itself

    def update(self, events: Iterable[AnyEvent]) -> Iterator[AnyEvent]:
        """Pass on all the events that are waiting, then a notice for each newly silent bed."""
        for event in events:
            bed = self.beds.get(event.session)
            if isinstance(event, Snapshot):
                signal, trends = (bed.signal, bed.trends) if bed else (None, ())
                if event.trend and event.trend not in trends[-1:]:
                    trends = (*trends[1 - TRENDS :], event.trend)
                self.beds[event.session] = Bed(event, time.monotonic(), False, signal, trends)
                if bed and bed.silent:
                    yield Notice("heard", "The session is back.", session=event.session)
            elif isinstance(event, Signal) and bed:
                bed.signal = event
            elif isinstance(event, Notice) and not event.session:
                self.notice = event.message
            yield event
        # Silence is judged after the backlog is read, so that a slow monitor raises no alarm.
        now = time.monotonic()
        for bed in list(self.beds.values()):
            if bed.state == "ended":
                if now - bed.heard > KEPT:
                    del self.beds[bed.session]
            elif not bed.silent and now - bed.heard > SILENT_AFTER:
                bed.silent = True
                text = "Silent: the session has stopped, or its computer cannot be reached."
                yield Notice(SILENT, text, session=bed.session)

    def ordered(self) -> list[Bed]:
        """Return the beds sorted by name, with bed 2 before bed 10."""

        def key(bed: Bed) -> tuple[str, str]:
            return re.sub(r"\d+", lambda digits: digits[0].zfill(9), bed.name.lower()), bed.session

        return sorted(self.beds.values(), key=key)

    def clear(self) -> None:
        """Forget the beds that have ended or are silent. One that is heard again comes back."""
        self.beds = {s: bed for s, bed in self.beds.items() if bed.state not in ("ended", SILENT)}


def plain_lines(events: Iterable[AnyEvent], show_unvalidated: bool = False) -> Iterator[str]:
    """Yield the events as text, each line after its bed's name. Snapshots show only changes."""
    known: dict[str, Snapshot] = {}
    transcripts: dict[str, Transcript] = defaultdict(lambda: Transcript(show_unvalidated))
    for event in events:
        lines = transcripts[event.session].lines
        texts = lines(event)
        if isinstance(event, Snapshot):
            before, known[event.session] = known.get(event.session), event
            if not before:
                texts = [f"Session {event.session}", *lines(event.started)]
            if not before or before.state != event.state:
                texts.append(f"{event.seconds:8.1f} s  {event.state}")
        name = _name(known[event.session]) if event.session in known else event.session
        yield from (printable(f"[{name or 'monitor'}] {text}") for text in texts)


def _name(snapshot: Snapshot) -> str:
    return " ".join(filter(None, (snapshot.started.source, snapshot.started.participant)))
