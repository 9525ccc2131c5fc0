"""A cohort's labels: the rule for each target, and cautions about them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rtscreen.errors import UserError
from rtscreen.files.tables import Row, number
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.studies.instruments import instrument_of, is_total
from rtscreen.studies.labels import Rule as Rule
from rtscreen.studies.labels import choose_rule, parse_rule
from rtscreen_offline.cohorts.cohort import some


class Wanted(NamedTuple):
    """What a loader is asked for."""

    targets: tuple[str, ...]
    overrides: Overrides = NO_OVERRIDES
    rules: tuple[str, ...] = ()  # --label: for each target, a column and perhaps a cut-off


def label_rules(columns: Iterable[str], wanted: Wanted) -> list[Rule]:
    """Choose a rule for each target. A column's name may end in its cut-off: `label >= 10`."""
    if wanted.rules and len(wanted.rules) != len(wanted.targets):
        raise UserError(
            f"Give --label once for each of {', '.join(wanted.targets)}, in that order."
        )
    columns, alone = list(columns), len(wanted.targets) == 1
    rules, missing = [], []
    for target, stated in zip_longest(wanted.targets, wanted.rules):
        if rule := choose_rule(columns, target, stated, alone=alone):
            rules.append(rule)
        else:
            missing.append(parse_rule(target, stated or target).column)
    if missing:
        known = ", ".join(columns)
        raise UserError(
            f"It has no column of labels for {', '.join(missing)}; it has {known}. Add one of that "
            "name, say what to learn with --target, or name a column with --label."
        )
    return rules


def cutoffs(rules: Iterable[Rule]) -> tuple[str, ...]:
    """Return a caution, for the model's card, about each label that comes from a cut-off."""
    return tuple(
        f"The label {r.target} means a score ({parse_rule('', r.column).column}) {r.comparison} "
        f"{r.cutoff:g}, not a diagnosis."
        for r in rules
        if r.comparison
    )


def contradictions(rules: Iterable[Rule], rows: Sequence[Row]) -> Iterator[str]:
    """Yield cautions where labels disagree with a questionnaire. `rows` have valid labels."""
    for rule in rules:
        if rule.comparison or not rows:
            continue
        for name, score_rule in _questionnaires(rule.target, rows):
            compared, differing, unread = 0, [], []
            for row in rows:
                try:
                    if score_rule.read(row.cells) != rule.read(row.cells):
                        differing.append(str(row.line))
                    compared += 1
                except UserError:
                    if number(row.cells[score_rule.column]) is not None:
                        unread.append(str(row.line))
            if differing:
                advice = "A diagnosis may rightly differ for a few people: check those rows."
                if 2 * len(differing) > compared:
                    advice = "That is most of them: check that 1 and 0 are not swapped."
                yield (
                    f"The label {rule.target} contradicts {name} {score_rule.comparison} "
                    f"{score_rule.cutoff:g} in {len(differing)} of {compared} rows "
                    f"(line {some(differing)}). {advice}"
                )
            if unread:
                yield f"Line {some(unread)}: {name} is outside its range, so it checks no label."


def _questionnaires(target: str, rows: Sequence[Row]) -> Iterator[tuple[str, Rule]]:
    """Yield each column of total scores for the target, with its stated or usual cut-off."""
    for column in rows[0].cells:
        stated = parse_rule(target, column)
        known = instrument_of(stated.column)
        if not known or known.target != target or not is_total(stated.column, known):
            continue
        if all(number(row.cells[column]) in (0, 1, None) for row in rows):
            continue  # yes and no, not scores
        if not stated.comparison:
            stated = Rule(target, column, ">=", known.cutoff or 0)
        yield known.name, stated._replace(column=column)
