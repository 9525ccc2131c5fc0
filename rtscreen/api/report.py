"""Writing a session's report again. Events that its log lacks are recovered from its recording."""

from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path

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


def report(
    folder: str | Path,
    *,
    prevalence: float | None = None,
    model: Models | None = None,
    show_unvalidated: bool = False,
    tell: Callable[[str], object] = lambda _: None,
    on_summary: Callable[[Summary], object] = lambda _: None,
) -> Path:
    """Write the session's report, and return its path.

    `model` scores a session that only recorded. For any other, it says where its bundles are now.
    `tell` hears what was skipped or repaired, and `on_summary` gets each model's result.
    """
    folder = Path(folder)
    check_prevalence(prevalence)
    record = Record(folder)
    session = SessionSummary(record)
    remarks = record.remarks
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

    models = session.started.model_files if session.started else list(session.models)
    if session.unfinished:
        missing = _missing(folder, record, models if given is None else given, session.session)
        concluded = record.damaged and all(m.background for m in session.models.values())
        text = RESTORED if concluded else INTERRUPTED
        missing.insert(0, Notice("interrupted", text, session=session.session))
        _append(folder, missing)
        session.add(missing)
    elif given:
        if not session.models:
            names = ", ".join(m.name for m in given)
            remarks.append(f"The session only recorded; {names} scored it for this report.")
        session.add(_missing(folder, record, given, session.session))
    elif record.damaged:
        try:
            if missing := _missing(folder, record, models, session.session):
                remarks.append(f"Events recovered from the recording: {len(missing)}.")
                session.add(missing)
        except UserError as error:  # the results themselves are whole
            remarks.append(f"They were not recovered from the recording: {error}")

    session.notices.update(remarks)
    prevalence = prevalence or (session.started.prevalence if session.started else None)
    path = write_page(folder, session, prevalence, show_unvalidated=show_unvalidated)
    for remark in remarks:
        tell(remark)
    for summary in session.summaries:
        on_summary(summary)
    return path


def _check_given(folder: Path, session: SessionSummary, given: list[Model]) -> None:
    names = {model.name for model in given}
    if session.models and (names - session.models.keys() or not (names or session.unfinished)):
        raise UserError(
            f"the session's models are {', '.join(session.models)}, and --model only says where "
            f"they are now. For another model, run `rtscreen screen {folder} --model M`."
        )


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
        case Notice():
            return Notice, event.message
    return type(event), getattr(event, "model", "")


def _missing(folder: Path, record: Record, models: Models, session_id: str) -> list[Event]:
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
