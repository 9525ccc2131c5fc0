import math

import pytest

from rtscreen.errors import UserError
from rtscreen.personal.blocks import Annotation, Between, find_blocks, parse_between, parse_rated
from rtscreen.stages.phases import BREAK, PAUSED, PHASE, RESUMED
from rtscreen.stages.ratings import rating_marker, ratings_by_phase

AB = Between("a", "b")


def blocks(contrast, *notes):
    return find_blocks([Annotation(*note) for note in notes], contrast)


def test_an_annotation_lasts_as_long_as_it_says_or_until_the_next():
    notes = (0, 8, "A"), (10, 0, "b"), (10, 0, "eyes open"), (12, 1, "BAD_cough"), (20, 0, "talk")
    assert blocks(AB, *notes, (30, 0.004, "a")) == [(0, 8, 0), (10, 20, 1), (30, math.inf, 0)]


def test_where_the_two_conditions_overlap_neither_counts():
    assert blocks(AB, (0, 12, "a"), (10, 10, "b")) == [(0, 10, 0), (12, 20, 1)]


def test_a_phase_goes_by_its_name_or_condition_and_ends_at_a_break_but_not_at_a_marker():
    notes = (0, 0, PHASE + "one (condition: a)"), (3, 0, "b"), (10, 0, BREAK + "a")
    paused = (12, 0, PHASE + "b"), (15, 0, PAUSED), (18, 0, RESUMED), (25, 0, BREAK + "end")
    assert blocks(AB, *notes, *paused) == [(0, 10, 0), (12, 15, 1), (18, 25, 1)]


def test_a_rating_labels_the_phase_before_it_and_the_last_answer_stands():
    texts = [PHASE + "x", BREAK + "ask", *(rating_marker("Sleepiness", v) for v in (2, 8))]
    texts += [PHASE + "unrated", PHASE + "x", rating_marker("Sleepiness", 3)]
    notes = [(10 * k, 0, text) for k, text in enumerate(texts)]
    assert blocks(parse_rated("sleepiness ≥ 7"), *notes) == [(0, 10, 1), (50, math.inf, 0)]
    assert ratings_by_phase(texts) == {"x": {"Sleepiness": 5.5}}


def test_a_name_may_hold_a_comma():
    known = ["rest, eyes closed", "sums, aloud"]
    assert parse_between("rest, eyes closed,sums, aloud", known) == tuple(known)


@pytest.mark.parametrize("between", ["rest", "rest,", "rest,Rest", ["a", "b", "c"]])
def test_between_needs_two_names(between):
    with pytest.raises(UserError, match="two different names"):
        parse_between(between)
