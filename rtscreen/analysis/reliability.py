"""How well a measure repeats in the same people."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri, stdtrit

from rtscreen.values import Array

FEWEST_PEOPLE = 10  # for a reliability, or for a person's place among others


class Icc(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float


def icc(values: Array) -> Icc | None:
    """Return ICC(A,1) of (people, visits): two-way, absolute agreement, of a single visit.

    The interval is McGraw and Wong's (1996, table 7). None where the values do not vary.
    """
    n, k = values.shape
    centred = values - values.mean()
    people, visits = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    between = k * float((people**2).sum()) / (n - 1)
    shift = n * float((visits**2).sum()) / (k - 1)
    error = float(((centred - people - visits) ** 2).sum()) / ((n - 1) * (k - 1))
    if np.ptp(people) < 1e-12:
        return None
    value = (between - error) / (between + (k - 1) * error + k * (shift - error) / n)
    if value > 1 - 1e-12:
        return Icc(1.0, 1.0, 1.0)
    a = k * value / (n * (1 - value))
    b = 1 + (n - 1) * a
    freedom = (a * shift + b * error) ** 2 / (
        (a * shift) ** 2 / (k - 1) + (b * error) ** 2 / ((n - 1) * (k - 1))
    )
    lower, upper = fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)
    rest = k * shift + (k * n - k - n) * error
    low = n * (between - lower * error) / (lower * rest + n * between)
    high = n * (upper * between - error) / (rest + n * upper * between)
    return Icc(value, float(low), float(high))


def retest_error(pairs: Array) -> float:
    """Return the change that 95% of new people stay within, from others' (people, 2) values.

    A shift that everybody shows counts as error too. Student's t allows for how few they are.
    """
    changes = pairs[:, 1] - pairs[:, 0]
    return float(stdtrit(len(changes), 0.975) * np.sqrt(np.mean(changes**2)))
