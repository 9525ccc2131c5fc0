"""Fits the probability, threshold and inconclusive band of one target to held-out people."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from rtscreen.bundle.calibration import Calibration, Call, logit
from rtscreen.errors import UserError

OUTSIDE = 0.1  # the share of each class that may fall beyond the band, on the wrong side


class Person(NamedTuple):
    """One person's mean score and its interval, from a model that did not train on them."""

    label: int
    mean: float
    interval: tuple[float, float]
    code: str = ""
    clean_seconds: float = 0.0


def check_sensitivity(sensitivity: float | None) -> None:
    if sensitivity is not None and not 0 < sensitivity < 1:
        raise UserError(f"--sensitivity is a share such as 0.9, not {sensitivity:g}.")


def calibrate(
    people: Sequence[Person], sensitivity: float | None = None, outside: float = OUTSIDE
) -> Calibration:
    """Fit the calibration, and store in it the counts of the leave-one-out verdicts."""
    counts: tuple[Counter[Call], Counter[Call]] = (Counter(), Counter())
    for person, call in zip(people, held_out_calls(people, sensitivity, outside), strict=True):
        counts[person.label][call] += 1
    return replace(
        _fit(people, sensitivity, outside), controls=dict(counts[0]), cases=dict(counts[1])
    )


def held_out_calls(
    people: Sequence[Person], sensitivity: float | None = None, outside: float = OUTSIDE
) -> Iterator[Call]:
    """Yield each person's verdict, by a calibration fitted to the others."""
    for i, person in enumerate(people):
        others = _fit([*people[:i], *people[i + 1 :]], sensitivity, outside)
        yield others.call(*map(others.probability, person.interval))


def _fit(people: Sequence[Person], sensitivity: float | None, outside: float) -> Calibration:
    from sklearn.linear_model import LogisticRegression  # only a set-up that passes waits for it

    labels = np.array([person.label for person in people])
    sizes = np.bincount(labels)[labels]
    doubt = 1 / (sizes + 2)  # Platt's smoothing, in case the classes happen not to overlap
    weights = np.concatenate(((1 - doubt) / sizes, doubt / sizes)) * len(labels)
    logits = np.array([[logit(person.mean)] for person in people] * 2)
    line = LogisticRegression(C=1e6).fit(logits, np.concatenate((labels, 1 - labels)), weights)
    curve = Calibration(
        float(line.coef_[0, 0]), float(line.intercept_[0]), 0.5, (0.5, 0.5), "balanced"
    )
    scores = np.array([curve.probability(person.mean) for person in people])
    cases, controls = scores[labels == 1], scores[labels == 0]
    if sensitivity is not None:
        aim = f"a sensitivity of {sensitivity:.0%}"
        curve = replace(curve, threshold=_floor(cases, 1 - sensitivity), aim=aim)
    low, high = _floor(cases, outside), -_floor(-controls, outside)
    return replace(curve, band=(min(low, curve.threshold), max(high, curve.threshold)))


def _floor(scores: np.ndarray, share: float) -> float:
    """Return the score that a new person of this class falls below with at most this chance."""
    rank = math.floor(share * (len(scores) + 1) + 1e-9)
    return float(np.sort(scores)[max(0, rank - 1)])
