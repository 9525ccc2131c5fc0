import numpy as np
import pytest

from rtscreen.personal.examples import Trial
from rtscreen.personal.held_out import folds_of, run_test


def outcome(score, blocks=6, windows=10):
    """`score` takes a block's label and its windows' times, in blocks."""
    trials = [Trial(0, k % 2, [None] * windows) for k in range(blocks)]

    def fit_and_score(seen, unseen):
        assert sorted([*seen, *unseen]) == list(range(blocks))
        return [score(at % 2, at + np.arange(windows) / windows) for at in unseen]

    return run_test(trials, folds_of(trials), fit_and_score)


def test_a_drift_orders_every_pair_and_is_caught():
    test = outcome(lambda label, time: time)
    assert test.auc == 1 and test.separates and test.drifts


def test_a_step_is_no_drift_even_where_each_pair_has_a_level_of_its_own():
    test = outcome(lambda label, time: label + 5 * (time // 2))
    assert test.turn_aucs == (0, 0) and test.separates and not test.drifts


@pytest.mark.parametrize(("blocks", "right"), [(6, 3), (7, 3), (10, 5), (12, 5), (20, 8)])
def test_more_pairs_excuse_a_wrong_one(blocks, right):
    assert outcome(lambda label, time: time, blocks).least_right == right


def test_short_blocks_must_be_told_apart_better():
    short, long = (outcome(lambda label, time: time, windows=count) for count in (3, 10))
    assert short.least_auc > 0.8 > long.least_auc
