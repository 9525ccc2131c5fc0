import numpy as np
import pytest
from scipy.special import expit

from rtscreen_offline.bundling.calibrate import Person, calibrate


def people(count, seed, apart=2.0, bias=1.5):
    """Their logits are normal, so the true log-odds are `apart * (logit - bias)`."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 3 == 0
    means = expit(rng.standard_normal(count) + apart * (labels - 0.5) + bias)
    return [
        Person(int(label), mean, (mean, mean)) for label, mean in zip(labels, means, strict=True)
    ]


def test_probabilities_are_the_true_ones_whatever_the_class_sizes():
    found = calibrate(people(240, 0))
    for logit in (0.5, 1.5, 2.5):
        assert found.probability(expit(logit)) == pytest.approx(expit(2 * (logit - 1.5)), abs=0.08)


def test_the_band_and_a_target_sensitivity_hold_for_new_people():
    found, strangers = calibrate(people(450, 1), sensitivity=0.8), people(6000, 2)
    cases, controls = (
        np.array([found.probability(p.mean) for p in strangers if p.label == k]) for k in (1, 0)
    )
    assert (cases >= found.threshold).mean() == pytest.approx(0.8, abs=0.1)
    assert (cases < found.band[0]).mean() == pytest.approx(0.1, abs=0.07)
    assert (controls > found.band[1]).mean() == pytest.approx(0.1, abs=0.07)


def test_nobody_is_judged_by_a_band_that_they_helped_to_place():
    cohort = [*people(24, 3, apart=8), Person(0, 0.9999, (0.9999, 0.9999))]
    found = calibrate(cohort, outside=0)
    assert found.call(*[found.probability(0.9999)] * 2) == "inconclusive"
    assert found.controls["positive"] == 1


def test_classes_that_happen_not_to_overlap_give_no_certainty():
    cohort = people(21, 4, apart=8)
    assert calibrate(cohort).probability(np.median([p.mean for p in cohort if p.label])) < 0.97
