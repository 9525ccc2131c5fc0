"""Completing a session's events for its report, from its recording."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from rtscreen.api.screen import screen
from rtscreen.errors import UserError
from rtscreen.events import (
    LOG,
    Artefact,
    Calibrated,
    Event,
    Gap,
    Mark,
    Measures,
    Notice,
    Rating,
    Settled,
    Window,
    encode,
)
from rtscreen.files import SESSION_RECORDING, marks_path, open_recording
from rtscreen.files.xdf.repair import trim
from rtscreen.messaging.running_sessions import running_sessions
from rtscreen.reporting.event_log import Record
from rtscreen.reporting.page import session_seconds
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.reporting.stored_results import stored_summaries
from rtscreen.scoring.model import NONE, Model, Models, load_models
from rtscreen.session.own_bundles import NotAtHandError, differs, own_models, stored_scores

INTERRUPTED = "The session was interrupted; its results were finished from the recording."
RESTORED = "A result was damaged in the record, and was made again from the recording."
MEASURED = "The record has no measures, so they were made from the recording for this report."
REVIEWED = "What is marked bad is left out, so the results may differ from the live ones."
NOT_RESCORED = (
    "Part of the signal was marked bad, and the model that scored it is not at hand, "
    "so its result is left out. Give that bundle with --model."
)


def complete(
    folder: Path, record: Record, session: SessionSummary, model: Models | None
) -> list[str]:
    """Add what `session` lacks, obey a review's marks, and return remarks on what was done.

    Only the results of an interrupted session are added to its log. Nothing there is changed.
    """
    remarks, marked = record.remarks, False
    given = load_models(model) if model else None
    if given is not None:
        _check_given(folder, session, given)
    if session.session in running_sessions():
        if session.unfinished or (given and not session.models):
            raise UserError(f"the session in {folder} is still running. End it first.")
    else:
        with suppress(UserError, FileNotFoundError):  # no signal came, or not a byte was written
            remarks += filter(None, [trim(folder / SESSION_RECORDING)])
    if session.started is None:
        remarks.append("The record's first event is lost, and with it the participant and set-up.")
    if given and not session.models:
        names = ", ".join(m.name for m in given)
        remarks.append(f"The session had no model; {names} scored it for this report.")

    try:
        marked = bool(open_recording(folder).contents.bad_spans)
    except UserError:  # stored results need no recording, unless a review has overruled them
        if (folder / SESSION_RECORDING).is_file() and marks_path(folder).exists():
            raise
    remarks += (_obey_marks if marked else _recover)(folder, record, session, given)
    if not session.measures:
        try:
            measured = [
                e for e in screen(folder, NONE, unblind=True) if isinstance(e, Artefact | Measures)
            ]
            session.artefacts.clear()  # an interrupted session has some of them already
            session.add(measured)
            remarks.append(MEASURED)
        except UserError as error:
            remarks.append(f"There are no measures: {error}")
    session.notices.update(remarks)
    session.seconds = session_seconds(folder, session)
    return remarks


def _check_given(folder: Path, session: SessionSummary, given: list[Model]) -> None:
    names = {model.name for model in given}
    if session.models and (names - session.models.keys() or not (names or session.unfinished)):
        raise UserError(
            f"the session's models are {', '.join(session.models)}, and --model only says where "
            f"they are now. For another model, run `rtscreen screen {folder} --model M`."
        )


def _models(folder: Path, session: SessionSummary, given: list[Model] | None) -> list[Model]:
    started = session.started
    if started and session.calibrated:
        started = session.calibrated.joining(started, folder)
    recorded = started.model_files if started else list(session.models)
    return own_models(started, recorded if given is None else given)


def _recover(
    folder: Path, record: Record, session: SessionSummary, given: list[Model] | None
) -> list[str]:
    """Add the events that an interruption or damage has cost, or those of a model given now."""
    if not (session.unfinished or given or record.damaged):
        return []
    try:
        missing = _missing(folder, record, _models(folder, session, given), session.session)
    except UserError as error:
        if given is None and not session.unfinished:  # the results themselves are whole
            return [f"They were not recovered from the recording: {error}"]
        if given is None and isinstance(error, NotAtHandError):
            session.add(stored_summaries(session, record))
            return [f"The session was not finished from its recording: {error}"]
        raise
    if session.unfinished:
        concluded = record.damaged and all(m.background for m in session.models.values())
        text = RESTORED if concluded else INTERRUPTED
        missing.insert(0, Notice("interrupted", text, session=session.session))
        _append(folder, missing)
    elif missing and not given:
        session.add(missing)
        return [f"Events recovered from the recording: {len(missing)}."]
    session.add(missing)
    return []


def _obey_marks(
    folder: Path, record: Record, session: SessionSummary, given: list[Model] | None
) -> list[str]:
    """Put a new screening in place of the stored results, which know nothing of the marks."""
    remarks = [REVIEWED]
    try:
        models = _models(folder, session, given)
    except NotAtHandError:
        if given is not None:
            raise
        models = []
        remarks.append(NOT_RESCORED)
    session.forget_results()
    session.add(
        e for e in screen(folder, models, unblind=True) if not isinstance(e, Notice | Gap | Mark)
    )
    session.warnings += remarks[1:]
    return remarks


def _identity(event: Event) -> Hashable:
    """Return a key that is equal for a live event and for the same event screened later."""
    match event:
        case Window():
            return Window, event.model, event.index
        case Settled():
            return Settled, event.model, *event.indices[:1]
        case Gap():
            return Gap, round(event.start, 2), event.cause
        case Mark():
            return Mark, event.text, round(event.start)
        case Rating():
            return Rating, event.name, event.value, round(event.start)
        case Calibrated():
            return Calibrated
        case Notice():
            return Notice, event.message
        case Artefact():
            return Artefact, round(event.start, 2), event.kind, event.channels, event.hz
        case Measures():
            return Measures, event.phase
    return type(event), getattr(event, "model", "")


def _missing(folder: Path, record: Record, models: Models, session_id: str) -> list[Event]:
    """Screen the recording, and return the events that the record lacks."""
    known, stored, missing = Counter(map(_identity, record)), stored_scores(record), []
    for event in screen(folder, models, unblind=True):
        if isinstance(event, Window) and differs(event, stored):
            raise NotAtHandError(
                f"the model {event.model} does not give the scores that it gave in {folder}. "
                "Give the session's own bundle with --model, or use `rtscreen screen`."
            )
        known[_identity(event)] -= 1
        if known[_identity(event)] < 0:
            event.session = session_id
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
