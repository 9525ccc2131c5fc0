"""Running recordings through the live pipeline, at full speed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import overload

from msgspec import DecodeError

from rtscreen.api.blinding import is_blind
from rtscreen.api.screen_table import Table, check_table, write_table
from rtscreen.blas import one_blas_thread
from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Notice, Started, decode
from rtscreen.exporting.copies import exports_among
from rtscreen.files import SESSION_RECORDING, open_recording
from rtscreen.files.recording import Recording
from rtscreen.files.search import find_recordings
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.remarks import some_of
from rtscreen.scoring.default_model import load_or_default, to_run
from rtscreen.scoring.measurer import Measurer
from rtscreen.scoring.model import Model, Models
from rtscreen.scoring.scorer import Scorer
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.calibration.stored import with_calibration
from rtscreen.session.calibration.takeover import Takeover
from rtscreen.session.own_bundles import telling_other_bundles
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.blind import blinded
from rtscreen.verdicts.setups import Declaration


@overload
def screen(
    file: str | Path | Sequence[str | Path],
    model: Models | None = None,
    *,
    out: None = None,
    setup: str | None = None,
    participant: str | None = None,
    engine: str = "auto",
    show_unvalidated: bool = False,
    unblind: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = ...,
) -> Iterator[Event]: ...
@overload
def screen(
    file: str | Path | Sequence[str | Path],
    model: Models | None = None,
    *,
    out: str | Path,
    setup: str | None = None,
    participant: str | None = None,
    engine: str = "auto",
    show_unvalidated: bool = False,
    unblind: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = ...,
) -> Table: ...
def screen(
    file: str | Path | Sequence[str | Path],
    model: Models | None = None,
    *,
    out: str | Path | None = None,
    setup: str | None = None,
    participant: str | None = None,
    engine: str = "auto",
    show_unvalidated: bool = False,
    unblind: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = lambda _: None,
) -> Iterator[Event] | Table:
    """Yield the events of recordings, sessions or folders of them; summaries end each one's.

    Without `model`, the shipped one runs if it fits. The measures come with or without one.
    A session that calibrated is scored by the model that it made, from the same sample on.
    A session keeps the set-up and the participant that it was run with, unless others are given.
    A blind session gives only the signal's quality, unless `unblind`.
    Of several files, one that is refused gives no events, and its error is raised after the rest.

    With `out`, write and return a table instead. Scores without grounds are empty in it, unless
    `show_unvalidated`. `tell` hears which of a folder's files were left out.
    """
    one = partial(screen_one, setup=setup, participant=participant, overrides=overrides)
    single = isinstance(file, str | PathLike)
    named = [file] if isinstance(file, str | PathLike) else file
    if out is not None:
        check_table(Path(out))
    files, models = _once_each(named, overrides, tell), load_or_default(model, engine)
    blind = set() if unblind else set(filter(is_blind, files))
    if blind:
        tell(
            f"Blind, so no result is shown: {some_of([f.name for f in files if f in blind])}. "
            "Whoever may know adds --unblind."
        )
    if out is not None:
        codes = {f: participant or getattr(read_started(f), "participant", None) for f in files}
        return write_table(codes, one, models, Path(out), show_unvalidated, blind)

    def shown(file: Path) -> Iterator[Event]:
        events = one(file, models)
        return filter(None, map(blinded, events)) if file in blind else events

    if single and files == [Path(named[0])]:
        return shown(files[0])
    return _each(files, shown)


def _once_each(
    named: Sequence[str | Path], overrides: Overrides, tell: Callable[[str], object]
) -> list[Path]:
    """Find the recordings, less the exports of others among them that only a search has found."""
    files = find_recordings(named, tell)
    exports = [f for f in exports_among(files, overrides) if f not in map(Path, named)]
    if exports:
        tell(f"Left out, as exports of other recordings: {some_of([f.name for f in exports])}.")
    return [file for file in files if file not in exports]


def screen_one(
    file: Path,
    models: list[Model],
    *,
    setup: str | None = None,
    participant: str | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> Iterator[Event]:
    """Return the events of one recording or session, under models that are loaded."""
    file = file.parent if file.name == SESSION_RECORDING and read_started(file) else file
    recording = open_recording(file, overrides)
    declared = Declaration(setup, participant)
    if started := read_started(file):
        declared = Declaration(
            setup or started.setup, participant or started.participant, started.conditions
        )
    declared = declared._replace(serial=recording.header.serial)
    fitted, markers = FittedState(file), recording.contents.markers
    bad_spans = recording.contents.bad_spans
    started, models, calibration, takeovers = with_calibration(file, started, models)
    models, notices = to_run(models, recording.layout, declared)
    layout = recording.layout
    scorer = partial(
        Scorer,
        layout=layout,
        source=layout.marked(str(file)),
        declared=declared,
        fitted_state=fitted,
        bad_spans=bad_spans,
    )
    scorers = [
        Takeover(scorer(m), m.manifest.graph, layout.sfreq, takeovers[m.digest], markers)
        if m.digest in takeovers
        else scorer(m, markers=markers)
        for m in models
    ]
    events = telling_other_bundles(file, started, models, _events(recording, scorers))
    return _named(chain(notices, calibration, events), file.name)


def read_started(folder: Path) -> Started | None:
    """Return a session's first event, or None if its log is missing or damaged."""
    folder = folder.parent if folder.name == SESSION_RECORDING else folder
    with suppress(OSError, DecodeError), (folder / LOG).open("rb") as log:
        event = decode(log.readline())
        return event if isinstance(event, Started) else None
    return None


def _each(files: Sequence[Path], one: Callable[[Path], Iterator[Event]]) -> Iterator[Event]:
    refusals = []
    for file in files:
        try:
            yield from one(file) if len(files) == 1 else list(one(file))
        except UserError as error:
            refusals.append(str(error) if file.name in str(error) else f"{file}: {error}")
    if refusals:
        raise UserError("\n".join(refusals))


def _events(recording: Recording, scorers: list[Scorer | Takeover]) -> Iterator[Event]:
    yield from (Notice("source", text) for text in recording.contents.notices)
    signal = SignalEvents(recording.layout, recording.contents.markers, scoring=bool(scorers))
    measurer = Measurer(
        recording.layout, recording.contents.markers, bad_spans=recording.contents.bad_spans
    )
    consumers: list[SignalEvents | Measurer | Scorer | Takeover] = [signal, measurer, *scorers]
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
