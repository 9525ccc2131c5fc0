"""The report again. What the session's record lacks comes from its recording."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rtscreen.api.screen import screen
from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Gap, Mark, Notice, Settled, Summary, Window, encode
from rtscreen.files import SESSION_RECORDING
from rtscreen.files.xdf.repair import trim
from rtscreen.messaging.running_sessions import running_sessions
from rtscreen.reporting.event_log import Record
from rtscreen.reporting.page import check_prevalence, write_page
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.scoring.model import Model, Models, load_models

TOLERANCE = 0.02  # between a live score and the same window's now, on whatever engine
INTERRUPTED = "The session was interrupted; its results were finished from the recording."
RESTORED = "A result was damaged in the record, and was made again from the recording."


class Remade(NamedTuple):
    path: Path
    summaries: list[Summary]
    remarks: list[str]  # what was passed over or mended; they are on the page too


def report(
    folder: str | Path,
    *,
    prevalence: float | None = None,
    model: Models | None = None,
    show_unvalidated: bool = False,
) -> Path:
    """Write the session's report.

    `model` scores a session that only recorded. For any other, it says where its bundles are now.
    """
    return remake(Path(folder), prevalence, model, show_unvalidated).path


def remake(
    folder: Path, prevalence: float | None, model: Models | None, show_unvalidated: bool
) -> Remade:
    check_prevalence(prevalence)
    record = Record(folder)
    digest = SessionSummary(record)
    remarks = record.remarks
    given = load_models(model) if model else None
    if given is not None:
        _check_given(folder, digest, given)
    if digest.session in running_sessions():
        if digest.unfinished or (given and not digest.models):
            raise UserError(f"the session in {folder} is still running. End it first.")
    else:
        with suppress(UserError, FileNotFoundError):  # no signal came, or not a byte was written
            remarks += filter(None, [trim(folder / SESSION_RECORDING)])
    if digest.started is None:
        remarks.append("The record's first event is lost, and with it the participant and set-up.")

    own = digest.started.model_files if digest.started else list(digest.models)
    if digest.unfinished:
        missing = _missing(folder, record, own if given is None else given, digest.session)
        concluded = record.damaged and all(m.background for m in digest.models.values())
        text = RESTORED if concluded else INTERRUPTED
        missing.insert(0, Notice("interrupted", text, session=digest.session))
        _append(folder, missing)
        digest.add(missing)
    elif given:
        if not digest.models:
            names = ", ".join(m.name for m in given)
            remarks.append(f"The session only recorded; {names} scored it for this report.")
        digest.add(_missing(folder, record, given, digest.session))
    elif record.damaged:
        try:
            if missing := _missing(folder, record, own, digest.session):
                remarks.append(f"Events recovered from the recording: {len(missing)}.")
                digest.add(missing)
        except UserError as error:  # the results themselves are whole
            remarks.append(f"They were not recovered from the recording: {error}")

    digest.notices.update(remarks)
    prevalence = prevalence or (digest.started.prevalence if digest.started else None)
    path = write_page(folder, digest, prevalence, show_unvalidated=show_unvalidated)
    return Remade(path, digest.summaries, remarks)


def _check_given(folder: Path, digest: SessionSummary, given: list[Model]) -> None:
    names = {model.name for model in given}
    if digest.models and (names - digest.models.keys() or not (names or digest.unfinished)):
        raise UserError(
            f"the session's models are {', '.join(digest.models)}, and --model only says where "
            f"they are now. For another model, run `rtscreen screen {folder} --model M`."
        )


def _identity(event: Event) -> Hashable:
    """What an event of the session shares with the same one from its recording."""
    match event:
        case Window():
            return Window, event.model, event.index
        case Settled():
            return Settled, event.model, *event.indices[:1]
        case Gap():
            return Gap, round(event.start, 2), event.cause
        case Mark():
            return Mark, event.text, round(event.start)
        case Notice():
            return Notice, event.message
    return type(event), getattr(event, "model", "")


def _missing(folder: Path, record: Record, models: Models, session: str) -> list[Event]:
    """Screen the recording, and return the events that the record lacks."""
    known = Counter(map(_identity, record))
    live = {(e.model, e.index): e.scores for e in record if isinstance(e, Window)}
    missing = []
    for event in screen(folder, models):
        if isinstance(event, Window) and (before := live.get((event.model, event.index))):
            now = event.scores
            if any(
                abs(score - now.get(target, -1)) > TOLERANCE for target, score in before.items()
            ):
                raise UserError(
                    f"the model {event.model} does not give the scores that it gave in {folder}. "
                    "Give the session's own bundle with --model, or use `rtscreen screen`."
                )
        known[_identity(event)] -= 1
        if known[_identity(event)] < 0:
            event.session = session
            missing.append(event)
    return missing


def _append(folder: Path, events: list[Event]) -> None:
    with (folder / LOG).open("r+b") as file:
        *_, last = file.read().rpartition(b"\n")
        if last.endswith(b"}"):  # whole, but for its line break
            file.write(b"\n")
        else:
            file.truncate(file.seek(-len(last), 2))
        file.writelines(encode(event) + b"\n" for event in events)
