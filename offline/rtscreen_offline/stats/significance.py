"""Tests for differences between models scored on the same people. Each person counts once."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from rtscreen.bundle.metrics import PairedTest, Result
from rtscreen.values import Array
from rtscreen_offline.stats import metrics
from rtscreen_offline.stats.metrics import RESAMPLES, Scored, interval, mean_metrics, number

TESTED = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "f1_macro", "auc")
TIE = 1e-12


class McNemar(Result, frozen=True):
    p: float
    p_holm: float


class Cochran(Result, frozen=True):
    q: float
    p: float


def differences(
    ours: Sequence[Scored], theirs: Sequence[Scored], threshold: float
) -> dict[str, PairedTest]:
    """Test `theirs` minus `ours` in each metric, by paired bootstrap and paired permutation."""
    people = metrics.count_people([*ours, *theirs])
    drawn = metrics.resamples(people)
    reference, other = (mean_metrics(each, drawn, threshold) for each in (ours, theirs))
    # A permutation swaps the two models' scores of some people. So put both models' scores
    # together, as twice as many people, and count each person under one model or the other.
    both = [
        Scored(*map(np.concatenate, zip(a, b._replace(people=b.people + people), strict=True)))
        for a, b in zip(ours, theirs, strict=True)
    ]
    swapped = np.random.default_rng(0).integers(0, 2, (RESAMPLES, people)).astype(float)
    first, second = (
        mean_metrics(both, np.hstack(sides), threshold)
        for sides in ((1 - swapped, swapped), (swapped, 1 - swapped))
    )
    tests = {}
    for name in TESTED:
        gaps, null = other[name] - reference[name], np.abs(second[name] - first[name])
        gap, again = gaps[0], gaps[1:][np.isfinite(gaps[1:])]
        tail = min(_share(again <= TIE), _share(again >= -TIE))
        p_permutation = _share(~(null < abs(gap) - TIE))
        tests[name] = PairedTest(number(gap), interval(again), min(1.0, 2 * tail), p_permutation)
    return tests


def _share(extreme: Array) -> float:
    """The observation counts as a draw, so that no p is 0."""
    return float((1 + extreme.sum()) / (1 + len(extreme)))


def consensus(repeats: Sequence[Scored], threshold: float) -> Array:
    """Return, for each person, whether most seeds classify them correctly."""
    return np.mean([(r.scores >= threshold) == r.labels for r in repeats], axis=0) > 0.5


def mcnemar_p(ours: Array, theirs: Array) -> float:
    from statsmodels.stats.contingency_tables import mcnemar  # only `compare` waits for it

    table = np.bincount(2 * ours + theirs, minlength=4).reshape(2, 2)
    return float(mcnemar(table, exact=True).pvalue)


def cochran(right: Sequence[Array]) -> Cochran:
    """Test whether any model classifies more people correctly than another."""
    from statsmodels.stats.contingency_tables import cochrans_q

    table = np.column_stack(right).astype(int)
    if not np.ptp(table, axis=1).any():
        return Cochran(0.0, 1.0)
    test = cochrans_q(table)
    return Cochran(float(test.statistic), float(test.pvalue))


def holm(p_values: Sequence[float]) -> list[float]:
    """Apply Holm's correction. statsmodels' version collects garbage, which takes 0.2 s a call."""
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(rising, 1)[np.argsort(order)].tolist()


def corrected(models: Sequence[dict[str, PairedTest]]) -> list[dict[str, PairedTest]]:
    """Add Holm's correction over the models to the tests of each metric."""
    tests = [dict(model) for model in models]
    for name in TESTED:
        bootstrap = holm([model[name].p_bootstrap for model in models])
        permutation = holm([model[name].p_permutation for model in models])
        for test, first, second in zip(tests, bootstrap, permutation, strict=True):
            test[name] = replace(test[name], p_bootstrap_holm=first, p_permutation_holm=second)
    return tests
