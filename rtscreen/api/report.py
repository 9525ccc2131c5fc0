"""Writing the report of a session, or of a recording made elsewhere."""

from collections.abc import Callable
from pathlib import Path

from rtscreen.api.blinding import is_blind
from rtscreen.api.file_report import file_subject, summarise_file
from rtscreen.api.session_report import complete
from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.events import LOG, Measures, Summary
from rtscreen.files import SESSION_RECORDING, open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.participants import check_code
from rtscreen.reporting.destination import destination
from rtscreen.reporting.event_log import Record
from rtscreen.reporting.page import REPORT, UNBLINDED, check_prevalence, render
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.scoring.model import Models
from rtscreen.verdicts.blind import blinded

STILL_BLIND = (
    "The session is blind, so the report shows no result. Whoever may know adds --unblind."
)


def report(
    folder: str | Path,
    *,
    out: str | Path | None = None,
    prevalence: float | None = None,
    model: Models | None = None,
    setup: str | None = None,
    participant: str | None = None,
    show_unvalidated: bool = False,
    unblind: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = lambda _: None,
    on_measures: Callable[[Measures], object] = lambda _: None,
    on_summary: Callable[[Summary], object] = lambda _: None,
) -> Path:
    """Write the report of a session's `folder`, or of a file in its place, and return its path.

    `model` scores a file, or a session that had none. For any other, it says where its bundles
    are now. `tell` hears what was skipped or repaired, `on_measures` gets each phase's measures,
    and `on_summary` each model's result. A blind session gives none of these without `unblind`.
    """
    source = Path(folder)
    if source.name == SESSION_RECORDING and source.with_name(LOG).is_file():
        source = source.parent  # only its log knows the set-up, and whether it is blind
    check_prevalence(prevalence)
    check_code(participant)
    if source.is_dir():
        record = Record(source)
        if setup or participant or overrides != NO_OVERRIDES:
            raise UserError(
                "a session's report keeps the set-up, the participant and the electrodes that it "
                f"was run with. To state others, use `rtscreen screen {source}`."
            )
        summary = SessionSummary(record)
        subject, name = summary.session, UNBLINDED if unblind and summary.blind else REPORT
        own = out is None and name == REPORT  # which the session itself wrote
        path = source / name if own else destination(out, source / name, subject)
        remarks = complete(source, record, summary, model)
    else:
        recording = open_recording(source, overrides)
        name = UNBLINDED if unblind and is_blind(source) else REPORT
        subject, beside = file_subject(recording), source.with_name(f"{source.name}.{name}")
        path = destination(out, beside, subject)
        summary = summarise_file(source, recording, model, setup, participant, overrides)
        remarks = list(summary.notices)

    blind = summary.blind and not unblind
    prevalence = prevalence or (summary.started.prevalence if summary.started else None)
    html = render(summary, subject, prevalence, show_unvalidated=show_unvalidated, blind=blind)
    try:
        write_whole(path, html)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}. Give another --out.") from error
    for remark in remarks + [STILL_BLIND] * blind:
        tell(remark)
    for measures in () if blind else summary.measures.values():
        on_measures(measures)
    for result in summary.summaries:
        if isinstance(shown := blinded(result) if blind else result, Summary):
            on_summary(shown)
    return path
