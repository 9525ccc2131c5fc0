import csv

import pytest

import rtscreen
from rtscreen.api.study import results
from rtscreen.api.study.table import study_table
from tests.support.visits import add, enter, peak_of


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_visit_has_a_row_and_each_column_a_meaning(study, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "_compute", None)  # each was read when it was added
    table = study_table(study.folder, out=tmp_path / "t.csv")
    rows, dictionary = read(table.path), read(tmp_path / "t-dictionary.csv")
    assert [(row["participant"], row["visit"]) for row in rows] == [
        (f"P{n}", visit) for n in range(1, 13) for visit in ("baseline", "week-4")
    ]
    assert [row["PHQ-9"] for row in rows[:4]] == ["15", "4", "3", "4"]
    assert [row["diagnosis"] for row in rows[:4]] == ["MDD", "MDD", "control", "control"]
    assert float(rows[4]["alpha_peak_hz"]) == pytest.approx(peak_of(3), abs=0.2)
    assert (study.folder / rows[0]["file"]).is_file()
    assert [each["column"] for each in dictionary] == list(rows[0])
    assert [each for each in dictionary if each["description"] == each["column"]] == []
    assert {e["column"]: e["unit"] for e in dictionary}["O1_alpha_uv2"] == "µV²"
    assert len(study.uses()[-1].participants) == 12
    with pytest.raises(rtscreen.UserError, match="exists"):
        study_table(study.folder, out=table.path)


def test_text_stays_text_and_numbers_numbers(study, tmp_path):
    typed = {"note": "=1+1", "change": "-3,5", "room": "007", "Phase": "II", "=x": "1,2 or 3"}
    enter(study, {"P1": {"": typed}, "P40": {"week-4": {"note": "-2"}}, "P41": {"": {"age": "30"}}})
    first, *_, unrecorded, unseen = read(study_table(study.folder, out=tmp_path / "t.csv").path)
    shown = [first[name] for name in ("note", "change", "room", "Phase_imported", "'=x")]
    assert shown == ["'=1+1", "-3.5", "007", "II", "1,2 or 3"]
    assert [unrecorded[name] for name in ("visit", "note", "file")] == ["week-4", "-2", ""]
    assert [unseen[name] for name in ("participant", "visit", "age")] == ["P41", "", "30"]


def test_phases_have_their_rows_and_ratings(study, tmp_path):
    marks = [(0, "rtscreen phase: rest"), (20, "rtscreen rating: mood = -2")]
    add(
        study, "P13", "baseline", 99, seconds=44, annotations=[*marks, (22, "rtscreen phase: sums")]
    )
    rows = read(study_table(study.folder, out=tmp_path / "t.csv").path)[-2:]
    assert [(row["phase"], row["mood_rating"]) for row in rows] == [("rest", "-2"), ("sums", "")]


def test_a_blind_study_gives_only_quality(study, tmp_path):
    study.site.write_text("blind = true\n")
    said = []
    row = read(study_table(study.folder, out=tmp_path / "t.csv", tell=said.append).path)[0]
    assert float(row["clean_seconds"]) > 12
    assert not any(value for name, value in row.items() if "alpha" in name or "theta" in name)
    assert "--unblind" in said[0]
    assert study_table(study.folder, out=tmp_path / "u.csv", unblind=True).rows[0]["alpha_peak_hz"]
