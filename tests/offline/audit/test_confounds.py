"""Narrow lines, site, age and sex; and leaving one site out."""

import numpy as np
import pytest

from rtscreen import UserError
from rtscreen_offline import evaluate
from rtscreen_offline.cohorts import load_cohort
from tests.support.signals import eeg, write_edf

PEOPLE = range(24)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every fourth person has a line, each at another frequency."""
    folder = tmp_path_factory.mktemp("lines")
    for person in PEOPLE:
        line = 10 * np.sin(2 * np.pi * (4 + person / 10) * np.arange(12 * 256) / 256)
        write_edf(
            folder / f"{person}.edf", eeg(12, seed=person) + (person % 4 == 0) * line[:, None]
        )
    return folder


def table(folder, header, cells):
    rows = (f"{person}.edf,P{person},{cells(person)}" for person in PEOPLE)
    (folder / "cohort.csv").write_text("\n".join([f"file,participant,{header}", *rows]))
    return folder


def confounds(evaluation):
    return {check.fact for check in evaluation.audit.checks if check.confounded}


def test_a_line_is_found_wherever_it_lies(folder):
    cohort = table(folder, "label", lambda person: int(person % 4 == 0))
    assert confounds(evaluate(cohort, "covariance")) == {"narrow line below 8 Hz"}


@pytest.mark.parametrize("planted", ["site", "age", "sex"])
def test_a_column_that_predicts_the_label_is_found(folder, planted):
    def cells(person):
        label = person // 12
        site, age, sex = (label if planted == c else person % 2 for c in ("site", "age", "sex"))
        return (
            f"{label},{'AC'[site] if person % 12 else 'B'},{30 + 20 * age + person % 3},{'MF'[sex]}"
        )

    evaluation = evaluate(table(folder, "label,site,age,sex", cells), "covariance")
    assert confounds(evaluation) == {planted}


def test_columns_are_read_as_people_type_them(folder):
    typed = [
        ("Ward 3,34,F", ("Ward 3", 34, "female")),
        (' ward_3 ,"34,5",female', ("Ward 3", 34.5, "female")),
        ("WARD 3.,34 years,M.", ("Ward 3", 34, "male")),
        ("1,89+,m", ("1", 89, "male")),
        ("01,20-25,Woman", ("1", 22.5, "female")),
        ("n/a,n/a,N/A", ("", None, "")),
        (",999,", ("", None, "")),
        ("-,thirty,?", ("", None, "")),
    ]
    header = "label,Centre,Age (years),Gender"
    cohort = load_cohort(table(folder, header, lambda p: f"0,{typed[p % 8][0]}"), ("label",))
    assert [(e.site, e.age, e.sex) for e in cohort.entries[:8]] == [read for _, read in typed]
    assert "the age on line 8, 9, 16" in cohort.cautions[0]


def test_a_site_is_offered_and_left_out_whole(folder):
    cohort = table(folder, "label,site", lambda person: f"{person % 2},{'ABC'[person % 3]}")
    assert "--protocol site" in evaluate(cohort, "covariance").advice[0]
    evaluation = evaluate(cohort, "covariance", protocol="site")
    assert (len(evaluation.people), evaluation.advice) == (24, ())
    for job, site in zip(evaluation.jobs, "ABC", strict=True):
        assert {each.entry.site for each in job.fold.test} == {site}
        assert site not in {each.entry.site for each in job.fold.train + job.fold.validation}


@pytest.mark.parametrize(
    ("site", "words"),
    [
        (lambda person: "", "a column `site`"),
        (lambda person: "AB"[person % 2], "Each class must be recorded at two sites"),
        (lambda person: "ABC"[person % 3] if person else "", "Fill it in for P0"),
    ],
)
def test_sites_that_cannot_be_left_out_are_refused(folder, site, words):
    cohort = table(folder, "label,site", lambda person: f"{person % 2},{site(person)}")
    with pytest.raises(UserError, match=words):
        evaluate(cohort, "covariance", protocol="site")
