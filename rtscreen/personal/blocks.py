"""The labelled blocks of a recording, from its phases, annotations or ratings."""

import math
import operator
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from rtscreen.errors import UserError
from rtscreen.files.bad_marks import is_bad
from rtscreen.stages.phases import PAUSED, PHASE, RESUMED, Phases, condition_key, is_planned
from rtscreen.stages.ratings import read_rating

FEWEST_BLOCKS = 3  # of each condition, if they take turns
FEWEST_SECONDS = 6.0  # of clean signal in a block
NAMED = 12  # the most names that a message lists
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_OPPOSITES = {">=": "<", "<=": ">", ">": "<=", "<": ">="}


class Between(NamedTuple):
    """Two phases, conditions or annotations. The score is for the second."""

    first: str
    second: str

    @property
    def names(self) -> tuple[str, str]:
        return self.first, self.second


class Rated(NamedTuple):
    """A rule on a rating. The score is for the blocks that meet it."""

    rating: str
    comparison: str
    cutoff: float

    @property
    def names(self) -> tuple[str, str]:
        said = f"{self.rating} {{}} {self.cutoff:g}"
        return said.replace("{}", _OPPOSITES[self.comparison]), said.replace("{}", self.comparison)

    def label(self, value: float) -> int:
        return int(_COMPARISONS[self.comparison](value, self.cutoff))


Contrast: TypeAlias = Between | Rated


class Annotation(NamedTuple):
    start: float
    seconds: float  # 0 where it lasts until the next one
    text: str


class Block(NamedTuple):
    start: float
    end: float
    label: int


def parse_rated(rule: str) -> Rated:
    plain = rule.strip().replace("≥", ">=").replace("≤", "<=")
    if not (parts := re.fullmatch(r"(.+?)\s*(>=|<=|>|<)\s*(-?\d+(?:[.,]\d+)?)", plain)):
        raise UserError(f'{rule!r} is no rule on a rating. Give one such as "sleepiness >= 7".')
    return Rated(parts[1], parts[2], float(parts[3].replace(",", ".")))


def parse_between(between: str | Sequence[str], known: Sequence[str] = ()) -> Between:
    """Read `A,B`. Where the names have commas of their own, `known` names tell which parts them."""
    choices = [tuple(between)]
    if isinstance(between, str):
        commas = [at for at, sign in enumerate(between) if sign == ","]
        choices = [(between[:at].strip(), between[at + 1 :].strip()) for at in commas]
    keys = set(map(condition_key, known))
    names = max(choices, key=lambda pair: sum(condition_key(n) in keys for n in pair), default=())
    if len(names) != 2 or len(set(map(condition_key, names)) - {""}) != 2:
        raise UserError("--between takes two different names, as in --between rest,arithmetic.")
    return Between(*names)


def names_in(texts: Sequence[str]) -> list[str]:
    """Return the names that blocks can go by: of a session's phases, or else of the annotations."""
    planned = any(map(is_planned, texts))
    names = (name for text in texts for name in _names(text, planned))
    return list(dict.fromkeys(name for name in names if name))


def check_contrast(contrast: Contrast, texts: Sequence[str]) -> None:
    """Refuse a name that none of these markers has."""
    if isinstance(contrast, Rated):
        wanted, kind = [contrast.rating], "rating"
        known = list(dict.fromkeys(rating[0] for rating in filter(None, map(read_rating, texts))))
    else:
        wanted, kind, known = list(contrast), "phase or annotation", names_in(texts)
    if lacking := [n for n in wanted if condition_key(n) not in map(condition_key, known)]:
        there = "; ".join(known[:NAMED]) + "; ..." * (len(known) > NAMED)
        raise UserError(
            f"there is no {kind} called {' or '.join(lacking)}. "
            + (f"Choose from: {there}." if known else "The recording has none at all.")
        )


def find_blocks(annotations: Sequence[Annotation], contrast: Contrast) -> list[Block]:
    """Return the blocks in order. A pause splits one; where two overlap, neither counts."""
    planned = any(is_planned(each.text) for each in annotations)
    annotations = sorted(annotations, key=lambda each: each.start)
    blocks = []
    if isinstance(contrast, Rated):
        for start, end, ratings in rated_spans(annotations):
            if (value := ratings.get(condition_key(contrast.rating))) is not None:
                blocks.append(Block(start, end, contrast.label(value)))
    else:
        for start, end, text in _spans(annotations, planned):
            own = set(map(condition_key, _names(text, planned)))
            found = [k for k, name in enumerate(contrast) if condition_key(name) in own]
            blocks += [Block(start, end, found[0])] if len(found) == 1 else []
    holes = [*_pauses(annotations), *_overlaps(blocks)]
    return sorted(part for block in blocks for part in _without(block, holes))


def rated_spans(
    annotations: Sequence[Annotation],
) -> Iterator[tuple[float, float, dict[str, float]]]:
    """Yield each block's start, end and ratings, by `condition_key`. The last answer stands."""
    spans = list(_spans(annotations, any(is_planned(each.text) for each in annotations)))
    for (start, end, _), (until, *_) in pairwise([*spans, (math.inf, math.inf, "")]):
        about = (read_rating(each.text) for each in annotations if start <= each.start < until)
        yield start, end, {condition_key(name): value for name, value in filter(None, about)}


def _names(text: str, planned: bool) -> tuple[str, ...]:
    if not planned:
        return () if text in (PAUSED, RESUMED) or read_rating(text) or is_bad(text) else (text,)
    phases = Phases(planned=True)
    phases.mark(0.0, text)
    return tuple(phases.of(0.0, 0.0) or ())


def _spans(annotations: Sequence[Annotation], planned: bool) -> Iterator[tuple[float, float, str]]:
    """A plan's phase lasts until its next phase or break, whatever other markers come between."""
    edges = [a for a in annotations if (is_planned(a.text) if planned else _names(a.text, False))]
    end, later = math.inf, math.inf
    spans = []
    for start, seconds, text in reversed(edges):
        end = later if later > start else end  # markers of one moment do not end each other
        later = start
        if not planned or text.startswith(PHASE):
            # A second or less is the width of a trigger's pulse.
            spans.append((start, start + seconds if seconds > 1 else end, text))
    return reversed(spans)


def _pauses(annotations: Sequence[Annotation]) -> Iterator[tuple[float, float]]:
    for at, each in enumerate(annotations):
        if each.text == PAUSED:
            ends = (later.start for later in annotations[at:] if later.text == RESUMED)
            yield each.start, next(ends, math.inf)


def _overlaps(blocks: Sequence[Block]) -> Iterator[tuple[float, float]]:
    reached = [-math.inf, -math.inf]  # by label
    for start, end, label in blocks:
        if start < reached[1 - label]:
            yield start, min(end, reached[1 - label])
        reached[label] = max(reached[label], end)


def _without(block: Block, holes: Sequence[tuple[float, float]]) -> Iterator[Block]:
    start = block.start
    for first, last in sorted(holes):
        if first < block.end and last > start:
            if first > start:
                yield Block(start, first, block.label)
            start = last
    if start < block.end:
        yield Block(start, block.end, block.label)
