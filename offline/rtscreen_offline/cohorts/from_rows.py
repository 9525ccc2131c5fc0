"""Builds a cohort from labelled rows. A faulty row becomes a problem; the rest are still read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from rtscreen.errors import UserError
from rtscreen.files.tables import Row
from rtscreen_offline.cohorts.cohort import Cohort, Entry, some
from rtscreen_offline.cohorts.covariates import Covariates
from rtscreen_offline.cohorts.labels import Rule, Wanted, contradictions, cutoffs, label_rules
from rtscreen_offline.cohorts.participants import Listed, respelt, spelt_alike, unclear
from rtscreen_offline.cohorts.ratings import with_ratings


def listed(
    cohort: Cohort,
    rows: Sequence[Row],
    wanted: Wanted,
    entries_of: Callable[[Row], Iterable[Entry]],
) -> Cohort:
    """Return `cohort` with each row's entries, labelled by that row."""
    problems = list(cohort.problems)
    split, unrated = with_ratings(rows, wanted.rules, entries_of)
    rows = [row for row, _ in split]
    rules: list[Rule] = []
    try:
        rules = label_rules(rows[0].cells, wanted) if rows else []
    except UserError as error:
        problems.append(str(error))
    entries: list[Listed] = []
    labelled, covariates = [], Covariates(rows)
    faulty = defaultdict(list)  # lines, by fault
    for row, blocks in split:
        try:
            row_entries = [covariates.add_to(entry, row) for entry in blocks or entries_of(row)]
        except UserError as error:
            faulty[str(error)].append(str(row.line))
            row_entries = []
        try:
            labels = tuple(rule.read(row.cells) for rule in rules) if row_entries else ()
        except UserError as error:
            faulty[str(error)].append(str(row.line))
            labels = ()
        entries += (Listed(row.line, replace(entry, labels=labels)) for entry in row_entries)
        if labels:
            labelled.append(row)
    problems += (f"Line {some(lines)}: {fault}" for fault, lines in faulty.items())
    problems += unclear(entries)
    cautions = (
        *cohort.cautions,
        *unrated,
        *cutoffs(rules),
        *contradictions(rules, labelled),
        *respelt(entries),
        *covariates.cautions(),
    )
    return replace(
        cohort, entries=spelt_alike(entries), problems=tuple(problems), cautions=cautions
    )
