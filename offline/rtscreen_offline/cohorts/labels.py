"""Labels as people type them: words, 0 and 1, or a questionnaire's score with a cut-off."""

import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rtscreen.errors import UserError
from rtscreen.files.tables import Row, column_key, number
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.studies.instruments import INSTRUMENTS, MISSING_CODES, instrument_of, is_total
from rtscreen_offline.cohorts.cohort import some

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
        name = _parse("", self.column).column
        instrument = instrument_of(name, self.cutoff)
        if instrument and not instrument.low <= score <= instrument.high:
            raise UserError(
                f"its {name}, {score:g}, is outside the range of {instrument.name}, "
                f"{instrument.low:g} to {instrument.high:g}. {remedy}"
            )
        if score in MISSING_CODES:
            raise UserError(f"its {name}, {score:g}, is a code for a missing value. {remedy}")


def label_rules(columns: Iterable[str], wanted: Wanted) -> list[Rule]:
    """Choose a rule for each target. A column's name may end in its cut-off: `label >= 10`."""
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
        scores = (f"{each.name} >= {each.cutoff}" for each in INSTRUMENTS if each.target == target)
        usual = (target, *general, *scores)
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
            "name, say what to learn with --target, or name a column with --label."
        )
    return rules


def cutoffs(rules: Iterable[Rule]) -> tuple[str, ...]:
    """Return a caution, for the model's card, about each label that comes from a cut-off."""
    return tuple(
        f"The label {r.target} means a score ({_parse('', r.column).column}) {r.comparison} "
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
        stated = _parse(target, column)
        known = instrument_of(stated.column)
        if not known or known.target != target or not is_total(stated.column, known):
            continue
        if all(number(row.cells[column]) in (0, 1, None) for row in rows):
            continue  # yes and no, not scores
        if not stated.comparison:
            stated = Rule(target, column, ">=", known.cutoff or 0)
        yield known.name, stated._replace(column=column)


def _parse(target: str, text: str) -> Rule:
    match = RULE.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))
    if match is None:
        return Rule(target, text)
    return Rule(target, match[1], match[2], float(match[3].replace(",", ".")))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
