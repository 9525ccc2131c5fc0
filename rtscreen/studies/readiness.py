"""How far a study is from being able to validate a model, and what a wanted precision takes."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from statistics import NormalDist

import msgspec

from rtscreen.errors import UserError
from rtscreen.files.tables import column_key, number
from rtscreen.studies.labels import GENERAL, NEGATIVE, POSITIVE, SYNONYMS, Rule, choose_rule
from rtscreen.studies.study import Values

MIN_PEOPLE = 10  # of each class, for a set-up to give verdicts
EXPECTED = 0.8  # the sensitivity and specificity that the numbers of people assume


class Readiness(msgspec.Struct, frozen=True):
    target: str | None
    label: str | None  # the column, and perhaps its cut-off
    cases: int  # people with a label and a recording that is good enough
    controls: int
    cases_lacking: int  # for `validate`
    controls_lacking: int
    precision: float
    people_per_class: int  # for that precision
    people_in_all: int | None  # for it, at the study's share of cases so far


def readiness(rule: Rule | None, cases: int, controls: int, precision: float) -> Readiness:
    """The number of people is Buderer's (1996): z² p (1 - p) / precision² in each class."""
    z = NormalDist().inv_cdf(0.975)
    each = max(MIN_PEOPLE, math.ceil(z**2 * EXPECTED * (1 - EXPECTED) / precision**2))
    rarer = min(cases, controls)
    cutoff = f" {rule.comparison} {rule.cutoff:g}" if rule and rule.comparison else ""
    return Readiness(
        rule.target if rule else None,
        rule.column + cutoff if rule else None,
        cases,
        controls,
        max(0, MIN_PEOPLE - cases),
        max(0, MIN_PEOPLE - controls),
        precision,
        each,
        math.ceil(each * (cases + controls) / rarer) if rarer else None,
    )


def label_rule(
    columns: Sequence[str], values: Values, target: str | None, stated: str | None
) -> Rule | None:
    """Return the rule that the cohort commands would use. Without a target, find one."""
    if target or stated:
        rule = choose_rule(columns, target or _named_target(values, columns) or "label", stated)
        if rule is None:
            raise UserError(
                f"the study has no column of labels for {stated or target}; it has "
                f"{', '.join(columns) or 'none'}. Import one, or name one with --label."
            )
        return rule
    named = filter(None, [_named_target(values, columns)])
    for alone, targets in ((True, named), (False, SYNONYMS), (True, ["label"])):
        for each in targets:
            if rule := choose_rule(columns, each, alone=alone):
                return rule
    return None


def label_of(rule: Rule | None, cells: dict[str, str]) -> int | None:
    with suppress(UserError):
        return rule.read(cells) if rule and rule.column in cells else None
    return None


def _named_target(values: Values, columns: Sequence[str]) -> str | None:
    """Return the condition that a column such as `diagnosis` names most often."""
    general = [name for name in columns if column_key(name) in GENERAL]
    cells = (
        c[name] for own in values.values() for c in own.values() for name in general if name in c
    )
    for cell, _ in Counter(cells).most_common():
        word = column_key(cell)
        if number(word) is None and word not in POSITIVE | NEGATIVE and not word.startswith("no"):
            return next((target for target, words in SYNONYMS.items() if word in words), word)
    return None
