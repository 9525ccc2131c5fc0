"""A recording through the bedside's pipeline, at full speed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError
from threadpoolctl import threadpool_limits

from rtscreen.events import LOG, Event, Notice, Started, decode
from rtscreen.files import open_recording
from rtscreen.files.recording import Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.model import Models, load_models
from rtscreen.scoring.scorer import Scorer
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.setups import Declaration


def screen(
    file: str | Path,
    model: Models = "depression",
    *,
    setup: str | None = None,
    participant: str | None = None,
    engine: str = "auto",
    overrides: Overrides = NO_OVERRIDES,
) -> Iterator[Event]:
    """The events of a recording or a session's folder; the last are the models' summaries.

    A session keeps the set-up and the participant that it was run with, unless others are given.
    """
    recording = open_recording(file, overrides)
    declared = Declaration(setup, participant)
    if started := read_started(Path(file)):
        declared = Declaration(
            setup or started.setup, participant or started.participant, started.conditions
        )
    memory, markers = FittedState(Path(file)), recording.contents.markers
    scorers = [
        Scorer(m, recording.layout, str(file), declared, fitted_state=memory, markers=markers)
        for m in load_models(model, engine)
    ]
    return _named(_events(recording, scorers), Path(file).name)


def read_started(folder: Path) -> Started | None:
    """The signal can be screened without it, also where the record is lost or damaged."""
    with suppress(OSError, DecodeError), (folder / LOG).open("rb") as log:
        event = decode(log.readline())
        return event if isinstance(event, Started) else None
    return None


def _events(recording: Recording, scorers: list[Scorer]) -> Iterator[Event]:
    yield from (Notice("source", text) for text in recording.contents.notices)
    watch = SignalEvents(recording.layout, recording.contents.markers, scoring=bool(scorers))
    consumers: list[SignalEvents | Scorer] = [watch, *scorers]
    for run in Timeline(recording.layout).runs(recording.chunks()):
        for consumer in consumers:
            yield from consumer.push(run)
    for consumer in consumers:
        yield from consumer.finish()
    for scorer in scorers:
        yield from scorer.conclude()


def _named(events: Iterator[Event], session: str) -> Iterator[Event]:
    with threadpool_limits(1, "blas"):  # the matrices are too small to share out
        for event in events:
            event.session = session
            yield event
