"""A recording's results as rows of a table, one for each phase."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from rtscreen.escaping import cell, printable
from rtscreen.events import Calibrated, Event, Mark, Measures, Notice, Outcome, Summary
from rtscreen.measures.names import BANDS, TITLES
from rtscreen.stages.ratings import ratings_by_phase
from rtscreen.verdicts.display import UNVALIDATED, outcome_score
from rtscreen.wording import SIMULATED

Row: TypeAlias = dict[str, str | float | None]  # by column

FIRST = ("file", "participant", "visit", "phase", "clean_seconds", *TITLES)
OUTCOME = ("_verdict", "_score", "_note")  # each follows a target's name
LAST = ("notices", "error")


def result_rows(events: Iterable[Event], *, show_unvalidated: bool = False) -> list[Row]:
    """Turn the events of one recording, from `screen` or a session's log, into its rows."""
    kept = [e for e in events if isinstance(e, Calibrated | Mark | Measures | Summary | Notice)]
    summaries = [event for event in kept if isinstance(event, Summary)]
    late = {e.model.name for e in kept if isinstance(e, Calibrated) and e.model}  # scored no block
    notices = " ".join(dict.fromkeys(e.message for e in kept if isinstance(e, Notice)))
    ratings = ratings_by_phase(event.text for event in kept if isinstance(event, Mark))
    phases = [_measured(event) for event in kept if isinstance(event, Measures)] or [{}]
    for row in phases:
        phase = str(row.get("phase") or "")
        scoring = [s for s in summaries if s.model not in late or phase in s.phases]
        row.update(_scored(scoring, phase, len(phases) > 1, show_unvalidated), notices=notices)
        row.update({f"{name}_rating": value for name, value in ratings.get(phase, {}).items()})
    return phases


def _measured(measures: Measures) -> Row:
    row: Row = {
        "phase": measures.phase,
        "clean_seconds": measures.clean_seconds,
        "seconds": measures.seconds,
        "reference": measures.reference,
    }
    for name, measure in measures.values.items():
        low, high = measure.interval or (None, None)
        electrodes = " ".join(measure.electrodes) if measure.value is not None else None
        row |= {name: measure.value, f"{name}_low": low, f"{name}_high": high}
        row |= {f"{name}_electrodes": electrodes, f"{name}_reason": measure.reason}
    for electrode, seconds in measures.electrode_seconds.items():
        row[f"{electrode}_clean_seconds"] = seconds
        for kind, powers in (("uv2", measures.power_uv2), ("relative", measures.relative)):
            row |= {f"{electrode}_{b}_{kind}": powers.get(electrode, {}).get(b) for b in BANDS}
    return row


def _scored(
    summaries: Sequence[Summary], phase: str, several: bool, show_unvalidated: bool
) -> Iterator[tuple[str, str | float | None]]:
    shared = Counter(target for summary in summaries for target in summary.targets)
    for summary in summaries:
        outcomes: dict[str, Outcome] = summary.phases.get(phase, summary.targets)
        for target, outcome in outcomes.items():
            score, caveat = outcome_score(outcome, show_unvalidated)
            notes = (
                f"{UNVALIDATED}: {caveat}." if caveat and score is not None else "",
                "Of the whole recording." if several and phase not in summary.phases else "",
                f"{SIMULATED}." if summary.simulated else "",
                outcome.why,
            )
            name = target if shared[target] == 1 else f"{summary.model}_{target}"
            values = outcome.verdict, score, " ".join(filter(None, notes))
            yield from zip((name + ending for ending in OUTCOME), values, strict=True)


def columns(rows: Sequence[Row]) -> list[str]:
    """Return the union of the rows' columns: who and when, the main results, then the details."""
    always = [name for name in FIRST if name != "visit"]
    names = dict.fromkeys(chain(always, *rows, LAST))
    outcomes = [name for name in names if name.endswith((*OUTCOME, "_rating"))]
    front = dict.fromkeys([*(name for name in FIRST if name in names), *outcomes])
    return [*front, *(name for name in names if name not in front and name not in LAST), *LAST]


def write_rows(rows: Sequence[Row], path: Path) -> None:
    """Write CSV in which no text can run as a formula."""
    names = columns(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for row in rows)


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return cell(printable(value.replace("\n", " ")))
    return "" if value is None else f"{value:.10g}"
