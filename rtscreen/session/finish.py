"""The report again; for an interrupted session, its missing results first."""

from collections import Counter
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.events import LOG, Event, Notice, Started, Summary, Window, encode
from rtscreen.link.listing import running_sessions
from rtscreen.reporting.digest import Digest, read_events
from rtscreen.reporting.page import check_prevalence, write_page
from rtscreen.scoring.model import Models
from rtscreen.scoring.screening import screen

TOLERANCE = 0.02  # between a live score and the same window's now, on whatever engine


def report(
    folder: str | Path, *, prevalence: float | None = None, model: Models | None = None
) -> Path:
    """Write the session's report. `model` says where its bundles are now, if they have moved."""
    folder = Path(folder)
    check_prevalence(prevalence)
    digest = Digest(read_events(folder))
    started = digest.started
    if started is None:
        raise UserError(f"{folder / LOG} is damaged. `rtscreen screen` still reads the signal.")
    if any(digest.models[info.name].summary is None for info in started.models):
        if started.session in running_sessions():
            raise UserError(f"the session in {folder} is still running. End it first.")
        _finish(folder, started, model or started.model_files)
        digest = Digest(read_events(folder))
    return write_page(folder, digest, prevalence or started.prevalence)


def _finish(folder: Path, started: Started, models: Models) -> None:
    """Screen the recording, and add to the record whatever it lacks."""

    def kind(event: Event) -> tuple[type, str]:
        return type(event), getattr(event, "model", "")

    known = Counter(map(kind, read_events(folder)))
    live = {(e.model, e.index): e.scores for e in read_events(folder) if isinstance(e, Window)}
    text = "The session was interrupted; its results were finished from the recording."
    missing: list[Event] = [Notice("interrupted", text)]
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
        known[kind(event)] -= 1
        if known[kind(event)] < 0:
            missing.append(event)
    if {e.model for e in missing if isinstance(e, Summary)} - {m.name for m in started.models}:
        raise UserError(f"the session's models are {', '.join(m.name for m in started.models)}.")
    for event in missing:
        event.session = started.session
    with (folder / LOG).open("r+b") as file:
        file.truncate(file.read().rfind(b"\n") + 1)  # a line that was cut short
        file.seek(0, 2)
        file.writelines(encode(event) + b"\n" for event in missing)
