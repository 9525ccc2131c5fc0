"""The measures as the report tabulates them: a row for each, and a column for each phase."""

from collections.abc import Sequence
from typing import NamedTuple

from rtscreen.events import Measure, Measures
from rtscreen.measures.names import TITLES
from rtscreen.reporting.plain_words import plain
from rtscreen.wording import interval_text, measure_text

MOST_NAMED = 8  # electrodes in a row; the last pages name them all
MEANINGS = {
    "alpha_peak_hz": "How fast the alpha rhythm is",
    "aperiodic_exponent": "How steeply background power falls with frequency",
    "alpha_asymmetry": "Log of right over left power; above 0, more on the right",
    "theta_beta": "Slow power over fast power",
    "relative_alpha": "Alpha's share of all the power",
    "alpha_reactivity": "Alpha power with eyes closed over that with eyes open",
}


class Cell(NamedTuple):
    value: str  # empty where there is none
    note: str  # the interval, or why there is no value
    source: str  # its electrodes and reference, where the phases differ in them


class Row(NamedTuple):
    title: str
    meaning: str
    cells: list[Cell]  # one, if all phases are empty for the same reason
    source: str


def measure_rows(phases: Sequence[Measures]) -> list[Row]:
    rows = []
    for name, title in TITLES.items():
        measures = [phase.values.get(name, Measure(None)) for phase in phases]
        sources = {_source(measure) for measure in measures} - {""}
        cells = [_cell(name, measure, own_source=len(sources) > 1) for measure in measures]
        if len(set(cells)) == 1 and not cells[0].value:
            cells = cells[:1]
        source = sources.pop() if len(sources) == 1 else "as under each value" * bool(sources)
        rows.append(Row(title, MEANINGS.get(name, ""), cells, source))
    return rows


def sentence(reason: str | None) -> str:
    text = plain(reason or "").rstrip(".") or "could not be measured"
    return f"{text[0].upper()}{text[1:]}."


def _cell(name: str, measure: Measure, *, own_source: bool) -> Cell:
    if measure.value is None:
        return Cell("", sentence(measure.reason), "")
    note = f"({interval_text(name, measure.interval)})" if measure.interval else ""
    return Cell(measure_text(name, measure.value), note, _source(measure) * own_source)


def _source(measure: Measure) -> str:
    if measure.value is None:
        return ""
    names = measure.electrodes
    listed = " ".join(names) if len(names) <= MOST_NAMED else f"{len(names)} electrodes"
    return f"{listed}; {measure.reference or 'reference not stated'}"
