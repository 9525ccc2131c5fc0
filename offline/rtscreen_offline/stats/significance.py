"""Whether models that were tested on the same people differ. The person is the unit throughout."""

import gc
from collections.abc import Sequence
from typing import Any

import numpy as np
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from rtscreen.values import Array
from rtscreen_offline.stats.metrics import (
    RESAMPLES,
    Scored,
    head_count,
    interval,
    mean_figures,
    number,
    resamples,
)

TESTED = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "f1_macro", "auc")
TIE = 1e-12


def differences(
    ours: Sequence[Scored], theirs: Sequence[Scored], threshold: float
) -> dict[str, dict[str, Any]]:
    """`theirs` less `ours`, by figure, with a paired bootstrap and a paired permutation test."""
    people = head_count([*ours, *theirs])
    drawn = resamples(people)
    own, other = (mean_figures(each, drawn, threshold) for each in (ours, theirs))
    # A permutation swaps the two models' scores of some people. So put both models' scores
    # together, as twice as many people, and count each person under one model or the other.
    both = [
        Scored(*map(np.concatenate, zip(a, b._replace(people=b.people + people), strict=True)))
        for a, b in zip(ours, theirs, strict=True)
    ]
    swapped = np.random.default_rng(0).integers(0, 2, (RESAMPLES, people)).astype(float)
    first, second = (
        mean_figures(both, np.hstack(sides), threshold)
        for sides in ((1 - swapped, swapped), (swapped, 1 - swapped))
    )
    found = {}
    for name in TESTED:
        gaps, null = other[name] - own[name], np.abs(second[name] - first[name])
        gap, again = gaps[0], gaps[1:][np.isfinite(gaps[1:])]
        tail = min(_share(again <= TIE), _share(again >= -TIE))
        found[name] = {
            "difference": number(gap),
            "interval": interval(again),
            "p_bootstrap": min(1.0, 2 * tail),
            "p_permutation": _share(~(null < abs(gap) - TIE)),
        }
    return found


def _share(extreme: Array) -> float:
    """The observation counts as a draw, so that no p is 0."""
    return float((1 + extreme.sum()) / (1 + len(extreme)))


def consensus(repeats: Sequence[Scored], threshold: float) -> Array:
    """Whether each person is called rightly by most seeds."""
    return np.mean([(r.scores >= threshold) == r.labels for r in repeats], axis=0) > 0.5


def mcnemar_p(ours: Array, theirs: Array) -> float:
    table = np.bincount(2 * ours + theirs, minlength=4).reshape(2, 2)
    return float(mcnemar(table, exact=True).pvalue)


def cochran(right: Sequence[Array]) -> dict[str, float]:
    """Whether any of the models is right about more people than another."""
    table = np.column_stack(right).astype(int)
    if not np.ptp(table, axis=1).any():
        return {"q": 0.0, "p": 1.0}
    test = cochrans_q(table)
    return {"q": float(test.statistic), "p": float(test.pvalue)}


def corrected(p_values: Sequence[float], method: str = "holm") -> list[float]:
    gc.freeze()  # statsmodels collects garbage at each call: 0.2 s, once torch is loaded
    try:
        return multipletests(p_values, method=method)[1].tolist() if len(p_values) else []
    finally:
        gc.unfreeze()
