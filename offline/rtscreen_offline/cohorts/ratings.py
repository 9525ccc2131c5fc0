"""The ratings that sessions recorded, as labels: each rated block becomes a row of its own."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rtscreen.errors import UserError
from rtscreen.files.tables import Row
from rtscreen.personal.blocks import parse_rated, rated_spans
from rtscreen.personal.examples import annotations_of
from rtscreen.stages.phases import condition_key
from rtscreen_offline.cohorts.cohort import Entry, some


class RatedRows(NamedTuple):
    rows: list[tuple[Row, list[Entry] | None]]  # None where the row's entries are still to be read
    cautions: tuple[str, ...] = ()


def with_ratings(
    rows: Sequence[Row], rules: Sequence[str], entries_of: Callable[[Row], Iterable[Entry]]
) -> RatedRows:
    """Split the rows by the ratings that the rules name and the table lacks, if there are any."""
    names, whole = [], RatedRows([(row, None) for row in rows])
    for rule in rules:
        with suppress(UserError):
            names.append(condition_key(parse_rated(rule).rating))
    headings = (re.split("[<>≥≤]", column)[0] for row in rows[:1] for column in row.cells)
    columns = set(map(_letters, headings))  # a heading may end in its cut-off
    if not (names := [name for name in names if _letters(name) not in columns]):
        return whole
    split: list[tuple[Row, list[Entry] | None]] = []
    unrated = []
    for row in rows:
        try:
            blocks = [block for entry in entries_of(row) for block in _blocks(entry, names)]
        except (UserError, OSError):  # reported with the cohort's other problems
            split.append((row._replace(cells=row.cells | dict.fromkeys(names, "")), None))
            continue
        split += [(row._replace(cells=row.cells | cells), [entry]) for entry, cells in blocks]
        unrated += [] if blocks else [str(row.line)]
    if not any(entries for _, entries in split):
        return whole
    caution = f"Line {some(unrated)}: left out, as no block has a rating of {', '.join(names)}."
    return RatedRows(split, (caution,) if unrated else ())


def _letters(text: str) -> str:
    return condition_key(text).replace(" ", "")


def _blocks(entry: Entry, names: Sequence[str]) -> Iterable[tuple[Entry, dict[str, str]]]:
    first, last = entry.span or (0.0, float("inf"))
    for number, (start, end, ratings) in enumerate(rated_spans(annotations_of(entry.whole())), 1):
        span = max(start, first), min(end, last)
        if span[0] < span[1] and ratings.keys() >= set(names):
            trial = entry.trial or f"{number} of {entry.file.name}"
            yield replace(entry, span=span, trial=trial), {n: f"{ratings[n]:g}" for n in names}
