"""Labels as people type them: words, 0 and 1, or a questionnaire's score with a cut-off."""

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from rtscreen.errors import UserError
from rtscreen.files.delimited import column_key, number
from rtscreen.layout.header import NO_OVERRIDES, Overrides

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
RULE = re.compile(r"(.+?)\s*\(?\s*(>=|<=|>|<)\s*(-?\d+(?:[.,]\d+)?)\s*\)?")
GENERAL = ("label", "diagnosis", "group", "class", "type")  # columns that may hold the one label
# The usual screening cut-offs, for a table that has the scores and no labels.
QUESTIONNAIRES = {
    "depression": ("PHQ-9 >= 10", "BDI-II >= 14"),
    "anxiety": ("GAD-7 >= 10", "HAM-A >= 18"),
    "stress": ("PSS-10 >= 14",),
}
POSITIVE = {"yes", "y", "true", "positive", "pos", "high", "case", "patient"}
NEGATIVE = {"no", "n", "false", "negative", "neg", "low", "control", "ctl", "ctrl", "normal"}
NEGATIVE |= {"healthy", "healthy control", "hc"}
SYNONYMS = {
    "depression": {"depressed", "mdd", "dep"},
    "anxiety": {"anxious", "gad"},
    "fatigue": {"fatigued", "tired"},
    "stress": {"stressed"},
}


class Wanted(NamedTuple):
    """What a loader is asked for."""

    targets: tuple[str, ...]
    overrides: Overrides = NO_OVERRIDES
    rules: tuple[str, ...] = ()  # --label: for each target, a column and perhaps a cut-off


class Rule(NamedTuple):
    """How a row gives one target's label."""

    target: str
    column: str
    comparison: str | None = None
    cutoff: float = 0.0

    def read(self, cells: dict[str, str]) -> int:
        cell = cells[self.column]
        value, word = number(cell), column_key(cell)
        if not word or word in ("n/a", "na", "nan"):
            raise UserError(f"its {self.column} is empty. Fill it in, or delete the row.")
        if self.comparison:
            if value is None:
                raise UserError(f"its {self.column}, {cell!r}, is no score. Give a number.")
            return int(COMPARISONS[self.comparison](value, self.cutoff))
        if value in (0, 1):
            return int(value == 1)
        if value is not None:
            raise UserError(
                f"its {self.column} is a number other than 0 and 1. For scores, give the cut-off, "
                f"as in --label '{self.column} >= 10'."
            )
        own = {column_key(self.target), *SYNONYMS.get(self.target, ())}
        if word in POSITIVE | own:
            return 1
        if word in NEGATIVE or re.sub(r"^(non|not|no|without) ?", "", word) in own:
            return 0
        raise UserError(
            f"its {self.column}, {cell!r}, says neither yes nor no to {self.target}. Use 1 and 0."
        )


def label_rules(columns: Iterable[str], wanted: Wanted) -> list[Rule]:
    """A rule for each target. A column's name may end in its cut-off, as in `label >= 10`."""
    if wanted.rules and len(wanted.rules) != len(wanted.targets):
        raise UserError(
            f"Give --label once for each of {', '.join(wanted.targets)}, in that order."
        )
    headed: dict[str, Rule] = {}
    for column in columns:
        stated = _parse("", column)
        headed[_letters(stated.column)] = stated._replace(column=column)
    rules, missing = [], []
    for place, target in enumerate(wanted.targets):
        general = GENERAL if len(wanted.targets) == 1 else ()
        usual = (target, *general, *QUESTIONNAIRES.get(target, ()))
        choices = [_parse(target, text) for text in wanted.rules[place : place + 1] or usual]
        chosen = next((rule for rule in choices if _letters(rule.column) in headed), None)
        if chosen is None:
            missing.append(choices[0].column)
            continue
        header = headed[_letters(chosen.column)]
        if header.comparison and not (wanted.rules and chosen.comparison):
            chosen = header
        rules.append(chosen._replace(target=target, column=header.column))
    if missing:
        known = ", ".join(rule.column for rule in headed.values())
        raise UserError(
            f"It has no column of labels for {', '.join(missing)}; it has {known}. Add one of that "
            "name, or name a column with --label."
        )
    return rules


def cutoffs(rules: Iterable[Rule]) -> tuple[str, ...]:
    """For the model's card."""
    return tuple(
        f"The label {r.target} means a score ({_parse('', r.column).column}) {r.comparison} "
        f"{r.cutoff:g}, not a diagnosis."
        for r in rules
        if r.comparison
    )


def _parse(target: str, text: str) -> Rule:
    match = RULE.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))
    if match is None:
        return Rule(target, text)
    return Rule(target, match[1], match[2], float(match[3].replace(",", ".")))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
