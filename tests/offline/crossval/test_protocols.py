import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from rtscreen_offline.crossval.protocols import (
    PROTOCOLS,
    cyclic,
    loso,
    person,
    segments,
    trial,
    trials,
)
from tests.support.cached import bare_take


def traits(controls, patients, files=2):
    labels = [0] * controls + [1] * patients
    return [bare_take(f"P{p:02}", y, str(f)) for p, y in enumerate(labels) for f in range(files)]


def states(people, count):
    return [bare_take(f"P{p:02}", t % 2, str(t)) for p in range(people) for t in range(count)]


def assert_sound(recordings, folds, unit):
    assert sorted(t.key for fold in folds for t in fold.test) == sorted(t.key for t in recordings)
    for fold in folds:
        units = [set(map(unit, part)) for part in fold]
        assert all(units)
        assert sum(map(len, units)) == len(set.union(*units))
        assert {recording.entry.labels for recording in fold.train} == {(0,), (1,)}


@pytest.mark.parametrize("name", ["cyclic", "grouped", "loso"])
@given(st.integers(5, 12), st.integers(5, 12), st.integers(0, 99), st.booleans())
def test_each_person_is_tested_once_and_never_parted(name, controls, patients, seed, mixed):
    recordings = states(controls, 2) if mixed else traits(controls, patients)
    assert_sound(recordings, PROTOCOLS[name].split(recordings, seed), person)


def test_three_people_of_each_class_are_enough_to_leave_one_out():
    assert_sound(recordings := traits(3, 3), loso(recordings, 0), person)


def test_cyclic_folds_are_scikit_learn_s_and_the_next_one_validates():
    recordings = traits(11, 14, files=1)
    labels = [recording.entry.labels[0] for recording in recordings]
    splits = StratifiedKFold(5, shuffle=True, random_state=3).split(labels, labels)
    folds = cyclic(recordings, 3)
    assert [list(fold.test) for fold in folds] == [
        [recordings[i] for i in test] for _, test in splits
    ]
    assert [fold.validation for fold in folds] == [fold.test for fold in folds[1:] + folds[:1]]


@given(st.integers(6, 18), st.integers(0, 99))
def test_trials_stay_whole_and_within_their_person(count, seed):
    recordings = [
        half
        for recording in states(2, count)
        for half in (recording.part(0, 10), recording.part(10, 20))
    ]
    folds = trials(recordings, seed)
    assert_sound(recordings, folds, trial)
    assert [len({person(t) for part in fold for t in part}) for fold in folds] == [1] * 10


def test_the_segment_split_tests_a_fifth_and_shares_people_but_no_window():
    (fold,) = segments([bare_take(f"P{p}", p % 2, windows=80) for p in range(10)], 0)
    windows = [{(person(t), at) for t in part for at in t.info.starts} for part in fold]
    assert sum(map(len, windows)) == len(set.union(*windows)) == 800
    assert len(windows[2]) == 160
    assert {np.ptp(recording.info.starts) + 2 for recording in fold.test} == {16}
    assert set(map(person, fold.test)) & set(map(person, fold.train))


@pytest.mark.parametrize(
    ("name", "recordings", "words"),
    [
        ("grouped", traits(4, 9), "Try --protocol loso"),
        ("loso", traits(2, 9), "at least 3 people"),
        ("trials", traits(5, 5, files=6), "only recognise the person"),
        ("trials", states(6, 2), "need 5 trials"),
    ],
)
def test_a_cohort_that_a_protocol_cannot_test_is_refused(name, recordings, words):
    (problem,) = PROTOCOLS[name].check([recording.entry for recording in recordings])
    assert words in problem
