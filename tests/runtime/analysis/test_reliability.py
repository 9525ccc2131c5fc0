import numpy as np
import pytest

from rtscreen.analysis.reliability import icc, retest_error

# Shrout and Fleiss (1979), table 2: six targets, four judges. They give ICC(2,1) = .29.
JUDGED = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def test_the_icc_is_the_published_one():
    """The interval is the one that R's psych prints for this table."""
    assert icc(np.array(JUDGED)) == pytest.approx((0.29, 0.019, 0.76), abs=0.002)


def test_its_interval_holds_the_truth_nineteen_times_in_twenty():
    rng = np.random.default_rng(0)
    studies = rng.normal(0, 2, (1000, 15, 1)) + rng.normal(0, 1, (1000, 15, 2))
    held = [low <= 0.8 <= high for _, low, high in map(icc, studies)]
    assert 0.93 <= np.mean(held) <= 0.97


def test_one_new_person_in_twenty_exceeds_the_error_of_ten_others():
    studies = np.random.default_rng(1).normal(size=(4000, 11, 2))
    beyond = [abs(new[1] - new[0]) > retest_error(np.array(rest)) for new, *rest in studies]
    assert 0.04 <= np.mean(beyond) <= 0.06


def test_values_that_do_not_vary_have_no_icc():
    assert icc(np.ones((10, 2))) is None
    assert icc(np.arange(10.0).repeat(2).reshape(10, 2)) == (1, 1, 1)
