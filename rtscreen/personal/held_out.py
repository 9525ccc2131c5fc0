"""The test that a personal model must pass: on whole blocks that it did not see.

It leaves out two neighbouring blocks at a time, one of each condition. A slow drift alone would
tell the first block from the second, the third from the fourth, and so on. It would then get the
second and the third the wrong way round, so those turns back are tested too. It would also
raise the scores within each block as fast as between them, whereas a change of state is a step.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from rtscreen.personal.blocks import FEWEST_BLOCKS
from rtscreen.personal.examples import Trial
from rtscreen.values import Array

LEAST_AUC = 0.77
WRONG_WAY = 0.35  # the AUC at the turns; a drift that passes LEAST_AUC gives about 0.23
LEAST_STEP = 0.6
STANDARD_ERRORS = 2.33  # above one half; with short blocks this asks for more than LEAST_AUC
FEWEST_ONE_WAY = 5  # pairs, where no recording turns back to its first condition

Pair: TypeAlias = tuple[int, int]  # places among the trials
# Fits a model to the trials at the first places, and returns its scores of those at the second.
FitAndScore: TypeAlias = Callable[[Sequence[int], Sequence[int]], Sequence[Array]]


class Folds(NamedTuple):
    pairs: list[Pair]  # they share no block
    turns: list[Pair]  # between one pair and the next

    @property
    def needed(self) -> int:
        return FEWEST_BLOCKS if len(self.turns) >= FEWEST_BLOCKS - 1 else FEWEST_ONE_WAY


class Tested(NamedTuple):
    aucs: tuple[float, ...]  # of the pairs
    turn_aucs: tuple[float, ...]
    step: float  # the share of the pairs' differences that comes as a step: 0 for a pure drift
    least_auc: float
    least_right: int  # of the pairs

    @property
    def auc(self) -> float:
        return float(np.mean(self.aucs))

    @property
    def right(self) -> int:
        return sum(auc > 0.5 for auc in self.aucs)

    @property
    def separates(self) -> bool:
        return self.auc >= self.least_auc and self.right >= self.least_right

    @property
    def drifts(self) -> bool:
        wrong_way = bool(self.turn_aucs) and float(np.mean(self.turn_aucs)) <= WRONG_WAY
        return wrong_way and self.step < LEAST_STEP


def folds_of(trials: Sequence[Trial]) -> Folds:
    """Pair neighbours within a recording, and the recordings of one block with each other."""
    folds, single = Folds([], []), (list[int](), list[int]())
    for _, group in groupby(range(len(trials)), lambda at: trials[at].recording):
        places = list(group)
        if len(places) == 1:
            single[trials[places[0]].label].append(places[0])
        neighbours = list(pairwise(places))
        folds.pairs.extend(neighbours[::2])
        folds.turns.extend(neighbours[1::2])
    folds.pairs.extend(zip(*single, strict=False))
    return folds


def held_out_aucs(
    trials: Sequence[Trial], pairs: Sequence[Pair], fit_and_score: FitAndScore
) -> tuple[float, ...]:
    return tuple(_auc(*scores) for scores in _held_out(trials, pairs, fit_and_score))


def _held_out(
    trials: Sequence[Trial], pairs: Sequence[Pair], fit_and_score: FitAndScore
) -> Iterator[tuple[Array, Array]]:
    """Yield the scores of each pair's blocks, signed so that the later should have the higher."""
    for pair in pairs:
        earlier, later = fit_and_score([at for at in range(len(trials)) if at not in pair], pair)
        yield (earlier, later) if trials[pair[1]].label else (-earlier, -later)


def _auc(lower: Array, higher: Array) -> float:
    return float(np.mean(np.sign(higher[:, None] - lower)) + 1) / 2


def _step(pairs: Sequence[tuple[Array, Array]]) -> float:
    """Fit a step and a slope to the ranks of each pair's scores. Returns the step's share."""
    steps, differences = [], []
    for earlier, later in pairs:
        scores = np.concatenate((earlier, later))
        ranks, order = np.sign(scores[:, None] - scores).mean(axis=1), np.arange(len(scores))
        is_later = order >= len(earlier)
        terms: Array = np.column_stack((is_later, order, np.ones(len(order))))
        steps.append(np.linalg.lstsq(terms, ranks)[0][0])
        differences.append(ranks[is_later].mean() - ranks[~is_later].mean())
    return float(sum(steps) / max(sum(differences), 1e-9))


def run_test(trials: Sequence[Trial], folds: Folds, fit_and_score: FitAndScore) -> Tested:
    sizes = np.array([[len(trials[at].windows) for at in pair] for pair in folds.pairs])
    variances = (sizes.sum(axis=1) + 1) / (12 * sizes.prod(axis=1))  # Mann and Whitney's
    error = math.sqrt(variances.sum()) / len(sizes)
    scores = list(_held_out(trials, folds.pairs, fit_and_score))
    return Tested(
        tuple(_auc(*pair) for pair in scores),
        held_out_aucs(trials, folds.turns, fit_and_score),
        _step(scores),
        max(LEAST_AUC, 0.5 + STANDARD_ERRORS * error),
        _least_right(len(folds.pairs), folds.needed),
    )


def _least_right(pairs: int, fewest: int) -> int:
    """Return the count that a coin reaches as seldom as it gets all of the `fewest` pairs right."""
    ways = [math.comb(pairs, right) for right in range(pairs + 1)]
    return next(right for right in range(pairs + 1) if sum(ways[right:]) <= 2 ** (pairs - fewest))
