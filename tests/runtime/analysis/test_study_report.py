import re

import pytest

import rtscreen
from rtscreen.api.study.report import study_report
from rtscreen.studies.records import Withdrawn
from tests.support.visits import enter


def text_of(path):
    body = path.read_text("utf-8").partition("</style>")[2]
    return " ".join(re.sub(r"<[^>]+>", " ", body).split())


def alpha_peak(path):
    return text_of(path).partition("Alpha peak frequency")[2].partition("Aperiodic")[0]


def withdraw(study, *codes):
    for code in codes:
        study.change(Withdrawn(study.settings.token(code)))
    study.register.rebuild()


def test_the_study_is_shown_by_group_with_its_reliability(study):
    text = text_of(study_report(study.folder))
    assert "by diagnosis" in text
    assert re.search(r"MDD 6 10\.0 .* control 6 10\.[23] ", text)
    value, low, high = re.search(r"Alpha peak frequency 12 (\S+) \((\S+) to (\S+)\)", text).groups()
    assert 0 < float(low) < float(value) < float(high) < 1
    assert float(value) == pytest.approx(0.77, abs=0.05)  # that of the planted peaks
    assert "10 or more 6" in text_of(study_report(study.folder, by="phq 9"))
    with pytest.raises(rtscreen.UserError, match="more than 8"):
        study_report(study.folder, by="age")


def test_a_change_is_judged_by_the_other_people(study):
    changed, steady = (study_report(study.folder, code) for code in ("p01", "P12"))
    assert re.search(r"Above 0 of 11 .* \+(1\.[7-9]|2\.[0-2])\d Hz: exceeds", alpha_peak(changed))
    assert re.search(r"Above 11 of 11 .* Hz: within", alpha_peak(steady))
    assert "PHQ-9 15 4" in text_of(changed)
    assert not re.search(r"\bP[2-9]", text_of(changed))


def test_too_few_people_give_no_figure(study):
    withdraw(study, "P10", "P11", "P12")
    assert "Too few people came twice: 9 of 10" in text_of(study_report(study.folder))
    peak = alpha_peak(study_report(study.folder, "P1"))
    assert "not judged" in peak
    assert not re.search("Above|exceeds", peak)
    with pytest.raises(rtscreen.UserError, match="withdrawn"):
        study_report(study.folder, "P10")


def test_imported_text_stays_text(study):
    enter(study, {"P1": {"": {"diagnosis": "<script>x</script>"}}})
    for code in (None, "P1"):
        page = study_report(study.folder, code).read_text("utf-8")
        assert "&lt;script&gt;" in page
        assert "<script" not in page


@pytest.mark.parametrize("code", [None, "P1"])
def test_a_blind_study_shows_only_quality(study, code):
    study.site.write_text("blind = true\n")
    blind, shown = (study_report(study.folder, code, unblind=flag) for flag in (False, True))
    assert "Clean" in text_of(blind)
    assert not re.search("Alpha|MDD|PHQ", text_of(blind))
    assert "Alpha peak" in text_of(shown)


def test_a_persons_report_goes_with_them(study):
    study_report(study.folder, "P12")
    rtscreen.study_withdraw(study.folder, "P12", yes=True)
    files = (path for path in study.folder.rglob("*") if path.is_file() and path.suffix != ".edf")
    assert [path for path in files if b"P12" in path.read_bytes()] == []
