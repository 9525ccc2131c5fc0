"""Metrics from labels and scores, with intervals that resample people rather than windows.

A resample only changes how often each person counts. So the scores are sorted once, and every
metric of thousands of resamples is a weighted sum.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np

from rtscreen.bundle.metrics import Interval, Metrics, Spread
from rtscreen.values import Array

RESAMPLES = 5000
CELLS = 2**17  # scores x resamples worked on at once: they stay in the processor's cache

Samples: TypeAlias = dict[str, Array]  # by metric, a value for each weighting; NaN if undefined


class Scored(NamedTuple):
    labels: Array  # 0 or 1
    scores: Array
    people: Array  # the person that each score belongs to, numbered from 0

    def where(self, chosen: Array) -> "Scored":
        return Scored(*(column[chosen] for column in self))


def compute_metrics(
    labels: Array,
    scores: Array,
    people: Array | Sequence[str] | None = None,
    *,
    threshold: float = 0.5,
    prevalence: float | None = None,
) -> Metrics:
    """Compute each metric and its interval. By default each score belongs to a different person."""
    numbers = np.arange(len(labels)) if people is None else np.unique_inverse(people)[1]
    scored = Scored(np.asarray(labels, int), np.asarray(scores), numbers)
    return summarise([scored], threshold, prevalence)


def summarise(
    repeats: Sequence[Scored], threshold: float = 0.5, prevalence: float | None = None
) -> Metrics:
    """Average each metric over repeats, such as seeds, and bootstrap its 95% interval."""
    weights = resamples(count_people(repeats))
    samples = mean_metrics(repeats, weights, threshold, prevalence)
    confusion = sum(_confusions(r, weights.shape[1], threshold).sum(axis=0) for r in repeats)
    fields = {
        "count": round(np.mean([len(repeat.labels) for repeat in repeats])),
        **{name: number(values[0]) for name, values in samples.items()},
        "confusion": np.reshape(confusion, (2, 2)).tolist(),
        "intervals": {name: interval(values[1:]) for name, values in samples.items()},
    }
    return msgspec.convert(fields, Metrics)


def spread(parts: Sequence[Scored], threshold: float = 0.5) -> dict[str, Spread]:
    """Compute the mean and standard deviation of each metric over parts, such as folds."""
    samples = [weighted(part, np.ones((1, count_people([part]))), threshold) for part in parts]
    table = {name: _defined(np.hstack([part[name] for part in samples])) for name in samples[0]}
    return {
        name: Spread(
            float(values.mean()) if len(values) else None,
            float(values.std(ddof=1)) if len(values) > 1 else None,
        )
        for name, values in table.items()
    }


def count_people(repeats: Sequence[Scored]) -> int:
    return 1 + max(int(repeat.people.max(initial=0)) for repeat in repeats)


def resamples(people: int) -> Array:
    """(1 + RESAMPLES, people): how often each person counts. The first row is the cohort itself."""
    drawn = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), RESAMPLES)
    return np.vstack((np.ones(people), drawn))


def number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def interval(values: Array) -> Interval:
    values = _defined(values)
    return np.percentile(values, (2.5, 97.5)).tolist() if len(values) else None


def _defined(values: Array) -> Array:
    return values[np.isfinite(values)]


def mean_metrics(
    repeats: Sequence[Scored], weights: Array, threshold: float, prevalence: float | None = None
) -> Samples:
    samples = [weighted(repeat, weights, threshold, prevalence) for repeat in repeats]
    return {name: np.mean([each[name] for each in samples], axis=0) for name in samples[0]}


@np.errstate(invalid="ignore", divide="ignore")
def weighted(
    scored: Scored, weights: Array, threshold: float, prevalence: float | None = None
) -> Samples:
    """Compute the metrics once for each row of `weights`, which is (weightings, people)."""
    tn, fp, fn, tp = (weights @ _confusions(scored, weights.shape[1], threshold)).T
    positives, negatives = tp + fn, tn + fp
    total = positives + negatives
    recall, specificity = tp / positives, tn / negatives
    f1, f1_negative = (2 * hits / np.maximum(2 * hits + fp + fn, 1) for hits in (tp, tn))
    errors = np.square(scored.scores.astype(float) - scored.labels)
    ordered, precisions = _rank_sums(scored, weights)
    samples = {
        "accuracy": (tp + tn) / total,
        "balanced_accuracy": (recall + specificity) / 2,
        "precision": tp / np.maximum(tp + fp, 1),
        "recall": recall,
        "specificity": specificity,
        "f1": f1,
        "f1_macro": (f1 + f1_negative) / 2,
        "f1_weighted": (f1 * positives + f1_negative * negatives) / total,
        "auc": ordered / (positives * negatives),
        "average_precision": precisions / positives,
        "brier": weights @ np.bincount(scored.people, errors, weights.shape[1]) / total,
        "majority_baseline": np.maximum(positives, negatives) / total,
    }
    if prevalence is not None:
        caught, cleared = recall * prevalence, specificity * (1 - prevalence)
        samples["ppv"] = caught / (caught + (1 - specificity) * (1 - prevalence))
        samples["npv"] = cleared / (cleared + (1 - recall) * prevalence)
    return samples


def _confusions(scored: Scored, people: int, threshold: float) -> Array:
    """(people, 4): true negatives, false positives, false negatives, true positives."""
    cells = 4 * scored.people + 2 * scored.labels + (scored.scores >= threshold)
    return np.bincount(cells, minlength=4 * people).reshape(people, 4)


def _rank_sums(scored: Scored, weights: Array) -> tuple[Array, Array]:
    """Sum over the positives the negatives ranked below each (AUC), and the precision at each."""
    falling = scored.where(np.argsort(-scored.scores))
    positive, negative = (falling.where(falling.labels == label) for label in (1, 0))
    peers = np.searchsorted(-positive.scores, -positive.scores, "right") - 1
    above, through = (
        np.searchsorted(-negative.scores, -positive.scores, side) for side in ("left", "right")
    )
    sums = []
    step = max(1, CELLS // max(1, len(scored.labels)))
    for first in range(0, len(weights), step):
        part = weights[first : first + step]
        true = part.take(positive.people, axis=1)
        false = np.zeros((len(part), 1 + len(negative.people)))
        part.take(negative.people, axis=1).cumsum(axis=1, out=false[:, 1:])
        tp, fp = true.cumsum(axis=1).take(peers, axis=1), false.take(through, axis=1)
        outranked = (np.vecdot(true, fp) + np.vecdot(true, false.take(above, axis=1))) / 2
        precision = tp / np.maximum(tp + fp, 1)
        sums.append((true.sum(axis=1) * false[:, -1] - outranked, np.vecdot(true, precision)))
    ordered, precisions = np.hstack(sums)
    return ordered, precisions
