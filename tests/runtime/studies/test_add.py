"""`study new` and `study add`."""

import shutil
import stat

import edfio
import mne
import numpy as np
import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.api.study import results
from rtscreen.files import marks_path, open_recording
from rtscreen.files.bad_marks import store_marks
from rtscreen.layout.bad_spans import BadSpan
from tests.support.signals import eeg, stamped, write_xdf
from tests.support.sources import microvolts
from tests.support.studies import contents, recording, small_study


def test_a_study_takes_its_own_copy_of_a_site_file_and_its_plan(tmp_path):
    (tmp_path / "mine.toml").write_text('[[phase]]\nname = "rest"\nseconds = 12\n')
    site = tmp_path / "bed.toml"
    site.write_text('device = "simulated"\nphases = "mine.toml"\nmains = 60\nsessions = "x"\n')
    study = rtscreen.study_new(tmp_path / "study", site=site)
    assert (study.folder / "plan.toml").read_bytes() == (tmp_path / "mine.toml").read_bytes()
    lines = study.site.read_text().splitlines()[1:]
    assert sorted(lines) == ['device = "simulated"', "mains = 60", 'phases = "plan.toml"']
    with pytest.raises(UserError, match="not an empty folder"):
        rtscreen.study_new(study.folder)


@pytest.mark.posix
def test_a_study_is_private(tmp_path):
    study = small_study(tmp_path, ["P1"])
    paths = [study.folder, *study.folder.rglob("*")]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize("suffix", [".edf", ".vhdr", ".set", "_raw.fif", ".csv"])
def test_a_copy_reads_as_its_original_and_bears_no_name(tmp_path, suffix):
    plain = recording(tmp_path / "plain.edf", annotations=[(3.0, "cough")])
    (tmp_path / "in").mkdir()
    file = tmp_path / "in" / f"Quennell{suffix}"
    raw = mne.io.read_raw(plain, preload=True, verbose="error")
    raw.info["subject_info"] = {"last_name": "Quennell"}
    if suffix == ".edf":
        named = edfio.read_edf(plain)
        named.patient = edfio.Patient(name="Quennell")
        named.write(file)
    elif suffix == ".csv":
        file.write_text("Patient: Quennell\n" + rtscreen.export(plain, "csv").read_text("utf-8"))
    elif suffix.endswith(".fif"):
        raw.save(file, verbose="error")
    else:
        raw.export(file, verbose="error")
    before, original = contents(file.parent), open_recording(file)
    samples = np.vstack([chunk.samples for chunk in original.chunks()])
    study = small_study(tmp_path, [])
    assert not rtscreen.study_add(study.folder, file, participant="P1", visit="baseline").why
    assert contents(file.parent) == before
    shutil.rmtree(file.parent)
    (take,) = study.visits()
    copy = open_recording(take.recording, take.overrides)
    np.testing.assert_array_equal(np.vstack([chunk.samples for chunk in copy.chunks()]), samples)
    assert copy.layout == original.layout
    assert [(m.stamp, m.text[-5:]) for m in copy.contents.markers] == [(3.0, "cough")]
    assert b"Quennell" not in contents(study.folder)


def test_a_copy_of_an_xdf_is_written_anew_without_its_streams_name(tmp_path):
    file = write_xdf(tmp_path / "a.xdf", stamped(eeg(20)))
    assert b"<name>recording</name>" not in file.read_bytes()
    study = small_study(tmp_path, [])
    rtscreen.study_add(study.folder, file, participant="P1", visit="baseline")
    (take,) = study.visits()
    assert np.array_equal(microvolts(take.recording), microvolts(file))
    assert b"<name>recording</name>" in take.recording.read_bytes()


def test_an_earlier_session_is_copied_whole_and_only_for_its_own_person(tmp_path):
    file, out = recording(tmp_path / "a.edf"), tmp_path / "session"
    with rtscreen.run(file=file, speed=100, out=out, participant="P5", model="none") as session:
        list(session)
    (out / "Quennell.txt").write_text("a note")
    study = small_study(tmp_path, [])
    with pytest.raises(UserError, match="recorded for P5, not P6"):
        rtscreen.study_add(study.folder, out, participant="P6", visit="baseline")
    rtscreen.study_add(study.folder, out, participant="p05", visit="baseline")
    (take,) = study.visits()
    copies = sorted(path.read_bytes() for path in take.folder.iterdir())
    assert copies == sorted(path.read_bytes() for path in out.iterdir())
    assert not list(study.folder.rglob("*Quennell*"))


def test_a_worse_repeat_is_kept_and_does_not_count(tmp_path):
    study = small_study(tmp_path, ["P1"])
    short, place = recording(tmp_path / "b.edf", 6), {"participant": "p01", "visit": "Baseline"}
    with pytest.raises(UserError, match="--repeat"):
        rtscreen.study_add(study.folder, short, **place)
    assert rtscreen.study_add(study.folder, short, **place, repeat=True).needs_repeating
    assert [take.record.number for take in study.visits()] == [1]
    rtscreen.study_add(study.folder, recording(tmp_path / "c.edf"), **place, repeat=True)
    assert [take.record.number for take in study.visits()] == [3]
    assert len(study.takes()) == 3


def test_rows_are_kept_until_a_review_or_new_code(tmp_path, monkeypatch):
    study, read, events = small_study(tmp_path, ["P1"]), [], results._events
    monkeypatch.setattr(results, "_events", lambda *a: read.append(a) or events(*a))
    (take,) = results.current_visits(study)
    assert results.rows_of(study, [take])[0][0]["clean_seconds"] == take.clean_seconds > 10
    assert not read
    spans = [BadSpan(2.0, 10.0, ())]
    store_marks(open_recording(take.recording), marks_path(take.recording), spans)
    assert rtscreen.study_status(study.folder).participants["P1"]["baseline"].needs_repeating
    results.rows_of(study, results.current_visits(study))
    assert len(read) == 1
    monkeypatch.setattr(results, "_code_key", lambda: "newer")
    results.rows_of(study, results.current_visits(study))
    assert len(read) == 2
