"""How a person's mean score becomes a probability and a verdict, on one set-up."""

import math
from typing import Literal, TypeAlias

from rtscreen.values import Value

Call: TypeAlias = Literal["negative", "inconclusive", "positive"]


def logit(score: float) -> float:
    score = min(max(score, 1e-4), 1 - 1e-4)
    return math.log(score / (1 - score))


class Calibration(Value, frozen=True):
    slope: float
    intercept: float
    threshold: float
    band: tuple[float, float]  # where held-out people of both classes fall
    aim: str  # what the threshold was chosen for
    # The verdicts of people with and without the condition, each judged without their own data.
    cases: dict[Call, int] = {}
    controls: dict[Call, int] = {}

    def probability(self, score: float) -> float:
        """Return the probability of the condition, at a prevalence of one half."""
        return 0.5 + 0.5 * math.tanh((self.slope * logit(score) + self.intercept) / 2)

    def call(self, low: float, high: float) -> Call:
        """Return the verdict for an interval of probabilities."""
        if low > self.band[1]:
            return "positive"
        return "negative" if high < self.band[0] else "inconclusive"
