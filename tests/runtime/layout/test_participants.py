import pytest

from rtscreen.bundle import person
from rtscreen.errors import UserError
from rtscreen.participants import check_code, confusable, same_person

FIRST_FORMAT = "38c6d731a3b529a0:390704833852aef17812ec7b3ff6d863873768444ff1238997299d1e34a03dc3"


@pytest.mark.parametrize("spelling", ["p1", "P-01", "P_001", " P 01", "sub-P01", "P\u201301"])
def test_spelling_makes_no_other_person(spelling):
    assert same_person("P01", spelling)
    assert not confusable("P01", spelling)


@pytest.mark.parametrize(
    ("a", "b", "unclear"),
    [
        ("P1-1", "P11", True),
        ("P1-11", "P11-1", False),
        ("P10", "P1", False),
        ("P1", "Q1", False),
        ("P1a", "P1", False),
    ],
)
def test_other_letters_or_numbers_make_another_person(a, b, unclear):
    assert not same_person(a, b)
    assert confusable(a, b) == unclear


def test_a_name_is_no_code():
    check_code("P017")
    with pytest.raises(UserError, match="never a name"):
        check_code("Ada")


def test_a_seal_follows_the_rule():
    sealed = person.seal("P1-1")
    assert person.matches(sealed, "p01_01")
    assert not person.matches(sealed, "P11")
    assert not person.matches(sealed, None)
    assert not person.matches("3" + sealed[1:], "P1-1")


def test_a_seal_of_the_first_format_opens_for_its_person():
    assert person.matches(FIRST_FORMAT, "SIM01")
    assert not person.matches(FIRST_FORMAT, "SIM02")
