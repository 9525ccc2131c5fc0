"""Running recordings through the live pipeline, at full speed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path

from msgspec import DecodeError

from rtscreen.blas import one_blas_thread
from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Notice, Started, decode
from rtscreen.files import open_recording
from rtscreen.files.recording import Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.default_model import load_or_default, to_run
from rtscreen.scoring.measurer import Measurer
from rtscreen.scoring.model import Models
from rtscreen.scoring.scorer import Scorer
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.own_bundles import telling_other_bundles
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.setups import Declaration


def screen(
    file: str | Path | Sequence[str | Path],
    model: Models | None = None,
    *,
    setup: str | None = None,
    participant: str | None = None,
    engine: str = "auto",
    overrides: Overrides = NO_OVERRIDES,
) -> Iterator[Event]:
    """Yield the events of a recording or a session's folder; the last are the models' summaries.

    Without `model`, the shipped one runs if it fits. The measures come with or without one.
    A session keeps the set-up and the participant that it was run with, unless others are given.
    Of several files, one that is refused gives no events, and its error is raised after the rest.
    """
    if not isinstance(file, str | PathLike):
        models = load_or_default(model, engine)
        one = partial(screen, setup=setup, participant=participant, overrides=overrides)
        return _each(file, partial(one, model=models))
    recording = open_recording(file, overrides)
    declared = Declaration(setup, participant)
    if started := read_started(Path(file)):
        declared = Declaration(
            setup or started.setup, participant or started.participant, started.conditions
        )
    fitted, markers = FittedState(Path(file)), recording.contents.markers
    bad_spans = recording.contents.bad_spans
    models, notices = to_run(load_or_default(model, engine), recording.layout)
    scorers = [
        Scorer(m, recording.layout, str(file), declared, None, fitted, markers, bad_spans)
        for m in models
    ]
    events = telling_other_bundles(Path(file), started, models, _events(recording, scorers))
    return _named(chain(notices, events), Path(file).name)


def read_started(folder: Path) -> Started | None:
    """Return a session's first event, or None if its log is missing or damaged."""
    with suppress(OSError, DecodeError), (folder / LOG).open("rb") as log:
        event = decode(log.readline())
        return event if isinstance(event, Started) else None
    return None


def _each(
    files: Sequence[str | Path], screen_one: Callable[[Path], Iterator[Event]]
) -> Iterator[Event]:
    refusals = []
    for file in map(Path, files):
        try:
            yield from screen_one(file) if len(files) == 1 else list(screen_one(file))
        except UserError as error:
            refusals.append(str(error) if file.name in str(error) else f"{file}: {error}")
    if refusals:
        raise UserError("\n".join(refusals))


def _events(recording: Recording, scorers: list[Scorer]) -> Iterator[Event]:
    yield from (Notice("source", text) for text in recording.contents.notices)
    signal = SignalEvents(recording.layout, recording.contents.markers, scoring=bool(scorers))
    measurer = Measurer(
        recording.layout, recording.contents.markers, bad_spans=recording.contents.bad_spans
    )
    consumers: list[SignalEvents | Measurer | Scorer] = [signal, measurer, *scorers]
    # The caller's code runs at each yield, so the BLAS limit is released before it.
    for stretch in Timeline(recording.layout).runs(recording.chunks()):
        with one_blas_thread():
            events = [event for consumer in consumers for event in consumer.push(stretch)]
        yield from events
    with one_blas_thread():
        events = [event for consumer in consumers for event in consumer.finish()]
        events += measurer.conclude()
        events += [event for scorer in scorers for event in scorer.conclude()]
    yield from events


def _named(events: Iterator[Event], session: str) -> Iterator[Event]:
    for event in events:
        event.session = session
        yield event
