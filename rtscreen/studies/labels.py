"""Labels as people type them: words, 0 and 1, or a questionnaire's score with a cut-off."""

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from rtscreen.errors import UserError
from rtscreen.files.tables import column_key, number
from rtscreen.studies.instruments import INSTRUMENTS, MISSING_CODES, instrument_of, is_total

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
RULE = re.compile(r"(.+?)\s*\(?\s*(>=|<=|>|<)\s*(-?\d+(?:[.,]\d+)?)\s*\)?")
GENERAL = ("label", "diagnosis", "group", "class", "type")  # columns that may hold the one label
POSITIVE = {"yes", "y", "true", "positive", "pos", "high", "case", "patient"}
NEGATIVE = {"no", "n", "false", "negative", "neg", "low", "control", "ctl", "ctrl", "normal"}
NEGATIVE |= {"healthy", "healthy control", "hc"}
SYNONYMS = {
    "depression": {"depressed", "mdd", "dep"},
    "anxiety": {"anxious", "gad"},
    "fatigue": {"fatigued", "tired"},
    "stress": {"stressed"},
}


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
            self._check(value)
            return int(COMPARISONS[self.comparison](value, self.cutoff))
        if value in (0, 1):
            return int(value == 1)
        if value is not None:
            raise UserError(
                f"its {self.column} is a number other than 0 and 1. For scores, give the cut-off, "
                f'as in --label "{self.column} >= 10".'
            )
        target_words = {column_key(self.target), *SYNONYMS.get(self.target, ())}
        if word in POSITIVE | target_words:
            return 1
        if word in NEGATIVE or re.sub(r"^(non|not|no|without) ?", "", word) in target_words:
            return 0
        raise UserError(
            f"its {self.column}, {cell!r}, says neither yes nor no to {self.target}. Use 1 and 0."
        )

    def _check(self, score: float) -> None:
        remedy = "Give the true score, or delete the row."
        name = parse_rule("", self.column).column
        instrument = instrument_of(name, self.cutoff)
        if instrument and not instrument.low <= score <= instrument.high:
            raise UserError(
                f"its {name}, {score:g}, is outside the range of {instrument.name}, "
                f"{instrument.low:g} to {instrument.high:g}. {remedy}"
            )
        if score in MISSING_CODES:
            raise UserError(f"its {name}, {score:g}, is a code for a missing value. {remedy}")


def choose_rule(
    columns: Iterable[str], target: str, stated: str | None = None, *, alone: bool = True
) -> Rule | None:
    """Return a target's rule: the `stated` one, or else that of the first usual column there is.

    A column's name may end in its cut-off: `label >= 10`. One such as `diagnosis` serves only a
    target that is `alone`.
    """
    headed = {_letters(parse_rule("", column).column): column for column in columns}
    scores = (f"{each.name} >= {each.cutoff}" for each in INSTRUMENTS if each.target == target)
    usual = (target, *(GENERAL if alone else ()), *scores)
    for chosen in (parse_rule(target, text) for text in ([stated] if stated else usual)):
        if column := headed.get(_letters(chosen.column)) or _total(headed.values(), chosen):
            header = parse_rule(target, column)
            own = header.comparison and not (stated and chosen.comparison)
            return (header if own else chosen)._replace(column=column)
    return None


def _total(columns: Iterable[str], rule: Rule) -> str | None:
    """Return the one column, such as `phq9_total`, that holds the questionnaire a rule names."""
    known = next((each for each in INSTRUMENTS if each.name == rule.column), None)
    totals = [column for column in columns if known and is_total(column, known)]
    return totals[0] if len(totals) == 1 else None


def parse_rule(target: str, text: str) -> Rule:
    match = RULE.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))
    if match is None:
        return Rule(target, text)
    return Rule(target, match[1], match[2], float(match[3].replace(",", ".")))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
