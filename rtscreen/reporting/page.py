"""Writes a session's report: one HTML page that needs nothing else, and runs nothing."""

from contextlib import suppress
from pathlib import Path

import jinja2

from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.reporting import charts
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.display import UNVALIDATED, has_grounds, score_text
from rtscreen.verdicts.predictive_values import predictive_values
from rtscreen.wording import DISCLAIMER, SIMULATED, clock

REPORT = "report.html"
PREVALENCES = (0.05, 0.2, 0.5)  # shown where the site's is not known


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None and not 0 < prevalence < 1:
        raise UserError(
            f"--prevalence is a share between 0 and 1, such as 0.1, not {prevalence:g}."
        )


def _seconds(folder: Path, summary: SessionSummary) -> float:
    """Return the session's length: from the events if a model finished, else from the recording."""
    if summary.summaries:
        return summary.seconds
    seconds = 0.0
    with suppress(UserError):  # no signal came
        recording = open_recording(folder)
        for stretch in Timeline(recording.layout).runs(recording.chunks()):
            seconds = stretch.start + len(stretch.samples) / recording.layout.sfreq
    return seconds


def write_page(
    folder: Path,
    summary: SessionSummary,
    prevalence: float | None,
    *,
    show_unvalidated: bool = False,
) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rtscreen.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: f"{min(share, 0.99):.0%}"
    environment.filters["clock"] = clock
    html = environment.get_template("page.html").render(
        session=summary,
        show_unvalidated=show_unvalidated,
        started=summary.started,
        seconds=_seconds(folder, summary),
        has_grounds=has_grounds,
        score_text=score_text,
        unvalidated=UNVALIDATED,
        charts=charts,
        predictive_values=predictive_values,
        prevalences=PREVALENCES if prevalence is None else (prevalence,),
        disclaimer=DISCLAIMER,
        simulated=SIMULATED,
    )
    write_whole(folder / REPORT, html.encode())
    return folder / REPORT
