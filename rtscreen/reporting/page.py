"""Writes a report: one HTML file that needs nothing else, and runs nothing."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import jinja2

from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.files.recording import Recording
from rtscreen.measures.names import BANDS, TITLES
from rtscreen.reporting import charts, measure_table, scalp_maps, timeline
from rtscreen.reporting.destination import stamp
from rtscreen.reporting.plain_words import plain
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.reporting.templates import template_environment
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.display import UNVALIDATED, has_grounds, score_text
from rtscreen.verdicts.predictive_values import predictive_values
from rtscreen.wording import SIMULATED, clock

REPORT, UNBLINDED = "report.html", "report-unblinded.html"  # in a session's folder
PREVALENCES = (0.05, 0.2, 0.5)  # shown where the site's is not known
MOST_MARKS = 50  # on a chart


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None and not 0 < prevalence < 1:
        raise UserError(
            f"--prevalence is a share between 0 and 1, such as 0.1, not {prevalence:g}."
        )


def write_page(
    folder: Path,
    summary: SessionSummary,
    prevalence: float | None,
    *,
    show_unvalidated: bool = False,
) -> Path:
    """Write a session's own report. That of a blind session holds no result."""
    summary.seconds = session_seconds(folder, summary)
    html = render(
        summary, summary.session, prevalence, show_unvalidated=show_unvalidated, blind=summary.blind
    )
    write_whole(folder / REPORT, html)
    return folder / REPORT


def session_seconds(folder: Path, summary: SessionSummary) -> float:
    """Return the session's length: from the events where they tell, else from the recording."""
    if not summary.summaries:
        with suppress(UserError):  # no signal came
            return recording_seconds(open_recording(folder), gaps=bool(summary.gaps))
    return summary.seconds


def recording_seconds(recording: Recording, *, gaps: bool) -> float:
    """Return its length on the events' clock. Only with `gaps` does that need its samples."""
    seconds = recording.seconds
    for stretch in Timeline(recording.layout).runs(recording.chunks()) if gaps else ():
        seconds = stretch.start + len(stretch.samples) / recording.layout.sfreq
    return seconds


def render(
    summary: SessionSummary,
    subject: str,
    prevalence: float | None,
    *,
    show_unvalidated: bool,
    blind: bool,
) -> bytes:
    """Return the page. `subject` tells its recording from any other, and names nobody."""
    started, seconds, phases = summary.started, summary.seconds, list(summary.measures.values())
    clean = _clean_shares(summary)
    electrodes = list(clean or (started.channels if started else ()))
    template = _environment().get_template("page.html")
    return template.render(
        stamp=stamp(subject),
        session=summary,
        started=started,
        seconds=seconds,
        blind=blind,
        show_unvalidated=show_unvalidated,
        prevalences=PREVALENCES if prevalence is None else (prevalence,),
        phases=phases,
        spectra=charts.spectra(phases),
        scalp=scalp_maps.scalp_maps({phase.phase or "": phase.power_uv2 for phase in phases}),
        electrodes=electrodes,
        clean=clean,
        artefacts=timeline.timeline(summary.artefacts, summary.gaps, electrodes, seconds or 1),
        mark_places=[mark.start / seconds for mark in summary.marks[:MOST_MARKS] if seconds],
        phase_places=_phase_places(summary) if seconds else [],
    ).encode()


def _clean_shares(summary: SessionSummary) -> dict[str, float]:
    """Return each electrode's clean share of the time in the phases."""
    total = sum(phase.seconds for phase in summary.measures.values())
    shares: dict[str, float] = defaultdict(float)
    for phase in summary.measures.values():
        for electrode, seconds in phase.electrode_seconds.items():
            shares[electrode] += seconds / total if total else 0
    return shares


def _phase_places(summary: SessionSummary) -> list[tuple[float, float, str]]:
    """Return each phase's start and end, as shares of the session, and its name."""
    starts = [(min(1, at / summary.seconds), name) for at, name in summary.phase_starts]
    ends = [*(at for at, _ in starts[1:]), 1]
    return [(at, end, name) for (at, name), end in zip(starts[:MOST_MARKS], ends, strict=False)]


def _figures(value: float) -> str:
    """Give two significant figures, or all before the point, and never an exponent."""
    return f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2 if value >= 0.1 else 3}f}"


def _environment() -> jinja2.Environment:
    environment = template_environment()
    environment.filters.update(
        percent=lambda share: f"{min(share, 0.99):.0%}",
        clock=clock,
        figures=_figures,
        plain=plain,
        css_text=lambda text: re.sub(r"[^\w -]", "", text),
    )
    environment.globals.update(
        has_grounds=has_grounds,
        score_text=score_text,
        predictive_values=predictive_values,
        measure_rows=measure_table.measure_rows,
        most_named=measure_table.MOST_NAMED,
        charts=charts,
        bands=BANDS,
        titles=TITLES,
        colours=scalp_maps.COLOURS,
        kinds=timeline.KINDS,
        columns=timeline.COLUMNS,
        row_height=timeline.ROW,
        unvalidated=UNVALIDATED,
        simulated=SIMULATED,
    )
    return environment
