import shutil

import pytest

import rtscreen_offline
from rtscreen import UserError
from rtscreen.api.study import results
from rtscreen.api.study.table import study_table
from rtscreen.bundle.archive import read_bundle
from rtscreen.studies.records import Withdrawn
from rtscreen.studies.study import Study
from rtscreen_offline.cohorts import load_cohort
from tests.support.visits import add, enter, repeated_study

DEPRESSION = ("depression",)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return repeated_study(tmp_path_factory.mktemp("repeated"))


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original.folder, tmp_path / "study"))


def test_what_is_left_out_is_said(study):
    add(study, "P13", "baseline", 90)
    add(study, "P2", "baseline", 91, repeat=True)
    study.change(Withdrawn(study.settings.token("P12")))
    study.register.rebuild()
    cohort = load_cohort(study.folder, DEPRESSION)
    assert cohort.left_out == (
        "Take 1 of P2 at baseline is superseded by 2.",
        "P13 at baseline has no diagnosis.",
    )
    assert len(cohort.entries) == 22
    first = cohort.entries[0]
    assert (first.name, first.labels, first.age, first.sex) == (
        "P1 at baseline",
        (1,),
        21,
        "female",
    )
    contradiction, withdrawal = cohort.cautions
    assert "in 1 of 22 rows. " in contradiction
    assert withdrawal.endswith("left out: 1.")


def test_annotations_and_imported_stretches_are_conditions(study):
    marks = [(2, "eyes open"), (9, "cough"), (20, "Eyes closed")]
    add(study, "P13", "baseline", 90, seconds=40, annotations=marks)
    stretch = {"condition": "rest", "start": "3", "end": "20"}
    enter(study, {"P13": {"": {"diagnosis": "MDD"}}, "P1": {"baseline": stretch}})
    entries = load_cohort(study.folder, DEPRESSION, visit="Baseline").entries
    assert [(e.condition, e.span) for e in entries if e.condition] == [
        ("rest", (3, 20)),
        ("eyes open", (2, 20)),
        ("eyes closed", (20, float("inf"))),
    ]


def test_visits_share_a_fold_and_a_crossed_cutoff_has_a_way_on(study, tmp_path):
    options = {"target": ["depression"], "workers": 1}
    enter(study, {f"P{n}": {"": {"site": "AB"[n % 2]}} for n in range(1, 13)})
    evaluation = rtscreen_offline.evaluate(study.folder, "covariance", tmp_path / "r", **options)
    assert any("site" in finding for finding in evaluation.audit.findings)
    for job in evaluation.jobs:
        parts = [{r.entry.participant for r in part} for part in job.fold]
        assert sum(map(len, parts)) == 12
        assert [len(part) for part in job.fold] == [2 * len(part) for part in parts]
    assert (study.uses()[-1].kind, len(study.uses()[-1].participants)) == ("result", 12)
    with pytest.raises(UserError, match=r"visits of P1\. .*--visit baseline.*depression:state"):
        rtscreen_offline.evaluate(study.folder, "covariance", label=["PHQ-9>=10"], **options)


def test_who_trained_a_bundle_is_not_tested_at_another_visit(study, tmp_path, monkeypatch):
    model, out = tmp_path / "m.rtmodel", tmp_path / "v.rtmodel"
    options = {"target": ["depression"], "visit": "baseline", "label": ["PHQ-9>=10"], "workers": 1}
    rtscreen_offline.train(study.folder, "covariance", model, **options)
    assert "P1" not in str(read_bundle(model).manifest.card)
    renamed = shutil.copy(model, tmp_path / "other.rtmodel")
    with pytest.raises(UserError, match="trained on other recordings of 12 of the people"):
        rtscreen_offline.validate(study.folder, renamed, "ward", out, visit="week-4")
    add(study, "P13", "baseline", 90)
    *trained, new = study_table(study.folder, out=tmp_path / "t.csv", model=model).rows
    assert all("was trained on this person" in row["depression_note"] for row in trained)
    assert new["depression_verdict"] == "unvalidated"
    monkeypatch.setattr(results, "_compute", None)  # nothing is scored twice
    assert study_table(study.folder, out=tmp_path / "u.csv", model=model).rows[-1] == new


def test_recorded_ratings_label_their_blocks(study):
    marks = [(0, "rtscreen phase: a"), (9, "rtscreen rating: sleepiness = 2")]
    marks += [(10, "rtscreen phase: b"), (22, "rtscreen rating: sleepiness = 8")]
    add(study, "P13", "baseline", 90, annotations=marks)
    cohort = load_cohort(study.folder, ("sleepy",), label=["sleepiness >= 7"])
    assert [(e.participant, e.labels) for e in cohort.entries] == [("P13", (0,)), ("P13", (1,))]
    assert "P1 at week-4 has no rating." in cohort.left_out
