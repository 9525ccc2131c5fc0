"""`study import` and `study status`."""

import openpyxl
import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.studies.columns import is_identifying
from rtscreen.studies.study import values_at
from tests.support.studies import import_text, small_study

SHEETS = {
    "long": """participant,visit,age,sex,phq9
P1,baseline,34,F,12
P1,week-4,,,7
""",
    "wide": "Subject ID;Age;Sex;PHQ9_baseline;PHQ9 (week 4)\nP1;34,0;female;12;7\n",
    "REDCap": """record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,\
age,sex,intake_complete,phq9,phq_complete
P1,enrolment_arm_1,,,34,f,2,,
P1,baseline_arm_1,phq,1,,,,12,2
P1,week_4_arm_1,phq,1,,,,7,2
""",
    "REDCap, labelled": """Record ID,Event Name,Repeat Instrument,Repeat Instance,Age,Sex,\
Complete?,PHQ9,Complete?
P1,Baseline (Arm 1: Drug),,,34,Female,Complete,,
P1,Baseline (Arm 1: Drug),PHQ,1,,,,12,Complete
P1,Week 4 (Arm 1: Drug),PHQ,1,,,,7,Complete
""",
}


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path, [])


@pytest.mark.parametrize("form", SHEETS)
@pytest.mark.parametrize("workbook", [False, True])
def test_each_form_of_sheet_gives_the_same_values(study, tmp_path, form, workbook):
    if workbook:
        book = openpyxl.Workbook()
        for line in ["Our study", *SHEETS[form].splitlines()]:
            cells = line.split(";" if ";" in line else ",")
            book.active.append([float(cell) if cell.isdecimal() else cell for cell in cells])
        book.save(tmp_path / "a.xlsx")
        rtscreen.study_import(study.folder, tmp_path / "a.xlsx")
    else:
        import_text(study, SHEETS[form])
    for visit, score in (("baseline", "12"), ("week-4", "7")):
        found = {k.lower(): v for k, v in values_at(study.values(), "P1", visit).items()}
        assert found == {"age": "34", "sex": "female", "phq9": score}


def test_a_form_that_repeats_within_a_visit_keeps_each_instance(study):
    head = "record_id,redcap_event_name,redcap_repeat_instance,KSS\n"
    import_text(study, head + "1,baseline_arm_1,1,3\n1,baseline_arm_1,2,8\n")
    assert study.values() == {"1": {"baseline": {"KSS": "3", "KSS_instance_2": "8"}}}


def test_every_bad_row_is_listed_and_nothing_changes(study):
    rows = [
        "P1,baseline,30,5",
        "P2,baseline,30,28",
        "P3,baseline,340,#REF!",
        "Ann Lee,baseline,30,5",
    ]
    rows += ["P5,week-9,30,5", "p01,baseline,30,6", "P7,,30,5", "P8,baseline,30,-99"]
    with pytest.raises(UserError) as error:
        import_text(study, "\n".join(["id,visit,age,PHQ-9 total", *rows]))
    lines = [line.split(":")[0] for line in str(error.value).splitlines()[1:]]
    assert lines == [f"Line {number}" for number in (3, 4, 4, 5, 6, 7, 8, 9)]
    assert "Lee" not in str(error.value)
    assert (study.participants(), study.log()) == ([], [])


def test_overwriting_is_shown_and_needs_a_word(study):
    import_text(study, "id,PHQ-9,note\nP1,12,a\nP2,3,b\n", visit="baseline")
    again = "id,phq9,note\np01,14,\nP2,3.0,B\n"
    with pytest.raises(UserError, match=r"P1, baseline, PHQ-9: 12 -> 14\n.*--overwrite"):
        import_text(study, again, visit="baseline")
    assert import_text(study, again, visit="baseline", overwrite=True).unchanged == 2
    assert study.values()["P1"] == {"baseline": {"PHQ-9": "14", "note": "a"}}
    assert study.log()[-1].detail == "PHQ-9: 12 became 14"


@pytest.mark.parametrize(
    "column",
    ["Name", "first_name", "LastName", "mother_name", "DOB", "D.O.B.", "Date of birth", "Prénom"],
)
def test_names_and_birth_dates_are_refused(study, column):
    with pytest.raises(UserError, match=f"the column {column};"):
        import_text(study, f"id,{column},age\nP1,x,30\n")


@pytest.mark.parametrize("column", ["Event Name", "site_name", "sex at birth", "dobutamine"])
def test_other_columns_are_not(column):
    assert not is_identifying(column)


def test_bare_numbers_are_not_taken_for_new_people(study):
    import_text(study, "id,age\nP017,30\n")
    with pytest.raises(UserError, match=r"17 is not in the study, and differs from P017.*--prefix"):
        import_text(study, "record_id,gad7\n17,4\n")
    import_text(study, "record_id,gad7\n17,4\n", prefix="P")
    assert study.values() == {"P017": {"": {"age": "30", "gad7": "4"}}}


@pytest.mark.parametrize(
    "sheet", ["id,phq9_total\nP1,15\nP2,3\nP3,20\n", "id,diagnosis\nP1,MDD\nP2,control\nP3,MDD\n"]
)
def test_status_counts_those_with_a_label_and_a_good_recording(tmp_path, sheet):
    study = small_study(tmp_path, ["P1", "P2"])
    import_text(study, sheet)
    status = rtscreen.study_status(study.folder)
    state = status.readiness
    assert (state.target, state.cases, state.controls) == ("depression", 1, 1)
    assert (state.cases_lacking, state.people_per_class, state.people_in_all) == (9, 62, 124)
    assert [visit.recorded for visit in status.participants["P2"].values()] == [True, False]
    assert rtscreen.study_status(study.folder, precision=0.05).readiness.people_per_class == 246
