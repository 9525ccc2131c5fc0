"""How a cohort is divided into folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold

from rtscreen.errors import UserError
from rtscreen_offline.cache import Take

FOLDS = 5


class Fold(NamedTuple):
    train: tuple[Take, ...]
    validation: tuple[Take, ...]
    test: tuple[Take, ...]


def cyclic(takes: Sequence[Take], seed: int) -> list[Fold]:
    """Five stratified folds of people. Each is tested once, while the next one validates."""
    labels = {take.entry.participant: take.entry.labels[0] for take in takes}
    people = sorted(labels)
    strata = [labels[person] for person in people]
    if min(strata.count(0), strata.count(1)) < FOLDS:
        raise UserError(
            f"{FOLDS} folds need at least {FOLDS} people of each class; the cohort has "
            f"{strata.count(0)} with label 0 and {strata.count(1)} with label 1."
        )
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(np.array(people), strata)
    fold_of = {people[i]: fold for fold, (_, test) in enumerate(splits) for i in test}

    def among(fold: int, *steps: int) -> tuple[Take, ...]:
        return tuple(t for t in takes if (fold_of[t.entry.participant] - fold) % FOLDS in steps)

    return [Fold(among(k, *range(2, FOLDS)), among(k, 1), among(k, 0)) for k in range(FOLDS)]
