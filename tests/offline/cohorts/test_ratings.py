import csv

import pytest

import rtscreen
from rtscreen.stages.ratings import rating_marker
from rtscreen_offline.cohorts import load_cohort
from tests.support.calibrations import PHASES, resting, write_session


@pytest.fixture
def sessions(tmp_path):
    rated = [(15, rating_marker("sleepiness", 3)), (35, rating_marker("sleepiness", 8))]
    write_session(tmp_path / "a", resting()[:7680], sorted([*PHASES[:3], *rated]))
    write_session(tmp_path / "b", resting(1)[:7680], PHASES[:3])
    (tmp_path / "cohort.csv").write_text("file,participant\na,P1\nb,P2\n")
    return tmp_path


def test_each_rated_block_of_a_session_is_a_labelled_trial(sessions):
    cohort = load_cohort(sessions, ("fatigue",), label=["sleepiness >= 7"])
    assert [(e.span, e.labels) for e in cohort.entries] == [((0, 20), (0,)), ((20, 40), (1,))]
    assert len({entry.trial for entry in cohort.entries}) == 2
    assert not cohort.problems and "Line 3: left out" in cohort.cautions[0]


def test_a_column_of_the_table_outranks_the_ratings(sessions):
    (sessions / "cohort.csv").write_text("file,participant,Sleepiness\na,P1,9\nb,P2,1\n")
    cohort = load_cohort(sessions, ("fatigue",), label=["sleepiness >= 7"])
    assert [(e.span, e.labels) for e in cohort.entries] == [(None, (1,)), (None, (0,))]


def test_ratings_are_columns_of_the_table(sessions):
    rtscreen.screen(sessions / "a", "none", out=sessions / "t.csv")
    with (sessions / "t.csv").open(encoding="utf-8-sig") as file:
        found = {row["phase"]: row["sleepiness_rating"] for row in csv.DictReader(file)}
    assert found == {"rest": "3", "task": "8"}
