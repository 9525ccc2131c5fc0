"""Many recordings in one table."""

import csv
import os
import shutil

import pytest

import rtscreen
from rtscreen.events import Measures, Summary
from rtscreen.files.search import find_recordings
from rtscreen.processes import in_processes
from tests.support.processes import cli
from tests.support.signals import eeg, of, stamped, write_edf, write_xdf

BACK = ("O1", "O2", "F3", "F4")


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_gives_a_row_for_each_recording_and_phase(edf, tmp_path):
    shutil.copy(edf, tmp_path / "=1+1.edf")
    eyes = (0, "eyes closed"), (30, "eyes open")
    back = write_edf(tmp_path / "back.edf", eeg(60, BACK), BACK, annotations=eyes)
    (tmp_path / "broken.edf").write_bytes(b"0       nonsense")
    result = cli("screen", ".", "--out", "table.csv", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "table.csv: 4 rows, 1 with an error\n")
    frontal, closed, opened, broken = read(tmp_path / "table.csv")
    assert (frontal["file"], frontal["O1_alpha_uv2"], frontal["error"]) == ("'=1+1.edf", "", "")
    assert (frontal["depression_verdict"], frontal["depression_score"]) == ("unvalidated", "")
    for row, event in zip((closed, opened), of(Measures, rtscreen.screen(back)), strict=True):
        assert (row["phase"], row["depression_verdict"]) == (event.phase, "")
        assert float(row["O1_alpha_uv2"]) == pytest.approx(event.power_uv2["O1"]["alpha"])
        assert float(row["alpha_asymmetry"]) == pytest.approx(event.values["alpha_asymmetry"].value)
    assert broken["error"]
    assert not broken["clean_seconds"]
    assert os.name != "posix" or (tmp_path / "table.csv").stat().st_mode & 0o077 == 0


def test_an_unvalidated_score_is_marked_and_a_table_is_never_overwritten(edf, model, tmp_path):
    table = rtscreen.screen(edf, model, out=tmp_path / "t.csv", show_unvalidated=True)
    [row], [summary] = read(table.path), of(Summary, rtscreen.screen(edf, model))
    assert float(row["depression_score"]) == pytest.approx(summary.targets["depression"].score)
    assert row["depression_note"].startswith("UNVALIDATED")
    with pytest.raises(rtscreen.UserError, match="exists"):
        rtscreen.screen(edf, "none", out=table.path)
    assert read(table.path) == [row]


def test_each_recording_is_found_once(tmp_path):
    one = write_edf(tmp_path / "S10.edf", eeg(12))
    text = rtscreen.export(one, out=tmp_path / "S2.csv")
    rtscreen.export(one)
    bids = rtscreen.export(one, "bids", tmp_path / "study")
    (session := tmp_path / "session").mkdir()
    write_xdf(session / "raw.xdf", stamped(eeg(12)))
    rtscreen.export(session)
    rtscreen.screen(one, "none", out=tmp_path / "earlier.csv")
    (tmp_path / "labels.csv").write_text("id,score\n1,2\n")
    (tmp_path / "._S10.edf").write_bytes(b"\0\5\26\7")
    told = []
    assert find_recordings([tmp_path, one], told.append) == [text, one, session, bids]
    assert all(name in " ".join(told) for name in ("labels.csv", "earlier.csv", "S10-eeg.edf"))
    assert len(of(Measures, rtscreen.screen(tmp_path, "none"))) == 3  # less the BIDS export
    assert len(of(Measures, rtscreen.screen([tmp_path, bids], "none"))) == 4
    assert len(of(Measures, rtscreen.screen(tmp_path / "study", "none"))) == 1
    (empty := tmp_path / "empty").mkdir()
    with pytest.raises(rtscreen.UserError, match="no recording"):
        rtscreen.screen(empty, "none")


def test_a_worker_that_dies_costs_only_its_own_item():
    results = in_processes(lambda n: os._exit(9) if n == 1 else n * n, range(5))
    assert dict(results) == {0: 0, 1: None, 2: 4, 3: 9, 4: 16}
