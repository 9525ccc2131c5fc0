"""From labelled rows to a cohort. A faulty row becomes a problem, and the rest are still read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from rtscreen.errors import UserError
from rtscreen.files.tables import Row
from rtscreen_offline.cohorts.cohort import Cohort, Entry, some
from rtscreen_offline.cohorts.labels import Rule, Wanted, contradictions, cutoffs, label_rules
from rtscreen_offline.cohorts.participants import Listed, respelt, spelt_alike, unclear


def listed(
    cohort: Cohort,
    rows: Sequence[Row],
    wanted: Wanted,
    entries_of: Callable[[Row], Iterable[Entry]],
) -> Cohort:
    """`cohort`, with the entries of each row under that row's labels."""
    problems = list(cohort.problems)
    rules: list[Rule] = []
    try:
        rules = label_rules(rows[0].cells, wanted) if rows else []
    except UserError as error:
        problems.append(str(error))
    found: list[Listed] = []
    labelled = []
    faulty = defaultdict(list)  # lines, by fault
    for row in rows:
        try:
            own = list(entries_of(row))
        except UserError as error:
            faulty[str(error)].append(str(row.line))
            own = []
        try:
            labels = tuple(rule.read(row.cells) for rule in rules) if own else ()
        except UserError as error:
            faulty[str(error)].append(str(row.line))
            labels = ()
        found += (Listed(row.line, replace(entry, labels=labels)) for entry in own)
        if labels:
            labelled.append(row)
    problems += (f"Line {some(lines)}: {fault}" for fault, lines in faulty.items())
    problems += unclear(found)
    cautions = (
        *cohort.cautions,
        *cutoffs(rules),
        *contradictions(rules, labelled),
        *respelt(found),
    )
    return replace(cohort, entries=spelt_alike(found), problems=tuple(problems), cautions=cautions)
