"""PPV and NPV, from the verdicts that held-out people got."""

from typing import NamedTuple

from scipy.special import betaincinv

from rtscreen.bundle.calibration import Calibration, Call


class Predictive(NamedTuple):
    value: float
    at_least: float  # with each class's count at the worse end of its exact 95% interval


def predictive_values(calibration: Calibration, prevalence: float) -> tuple[Predictive, Predictive]:
    cases, controls, odds = calibration.cases, calibration.controls, prevalence / (1 - prevalence)
    return _value("positive", cases, controls, odds), _value("negative", controls, cases, 1 / odds)


def _value(
    call: Call, rightly: dict[Call, int], wrongly: dict[Call, int], odds: float
) -> Predictive:
    (hits, of), (misses, among) = ((c.get(call, 0), sum(c.values())) for c in (rightly, wrongly))
    # Half a person joins each count, so that no small cohort gives 100%.
    right, wrong = odds * (hits + 0.5) / (of + 1), (misses + 0.5) / (among + 1)
    fewest = odds * betaincinv(hits, of - hits + 1, 0.025) if hits else 0.0
    most = betaincinv(misses + 1, among - misses, 0.975) if misses < among else 1.0
    return Predictive(right / (right + wrong), float(fewest / (fewest + most)))
