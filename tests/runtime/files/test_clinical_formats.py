"""The formats of clinical systems, generated and real."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.files import open_recording
from tests.support.clinical import CLINICAL, PATIENT, mff, neuroscan
from tests.support.signals import eeg
from tests.support.sources import microvolts

SAMPLES = eeg(4)


def real(name):
    file = Path(os.environ.get("RTSCREEN_DATA", "")) / "more-formats" / name
    if not file.is_file():
        pytest.skip("RTSCREEN_DATA does not hold more-formats")
    return file


@pytest.fixture(params=CLINICAL)
def file(request, tmp_path):
    CLINICAL[request.param][0](tmp_path / request.param, SAMPLES)
    return tmp_path / request.param


def test_samples_pauses_and_markers_are_read_and_the_patient_is_not(file):
    _, pause, marked = CLINICAL[file.name]
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.051)
    contents, facts = open_recording(file).contents, rtscreen.inspect(file)
    np.testing.assert_array_equal(contents.values(300, 700), contents.values(0, 1024)[300:700])
    assert [(gap.start, gap.seconds) for gap in facts.gaps] == [(2, pause)] * bool(pause)
    assert [marker[:2] for marker in contents.markers] == ([(3 + pause, "7")] if marked else [])
    assert PATIENT not in f"{contents} {facts}"


def test_a_file_cut_short_gives_what_is_whole(file):
    data = file.with_suffix(".dat") if file.suffix == ".lay" else file
    os.truncate(data, data.stat().st_size - 1001)
    whole = microvolts(file)
    assert 768 <= len(whole) < 1024
    np.testing.assert_allclose(whole, SAMPLES[: len(whole)], atol=0.051)
    assert "cut short" in str(open_recording(file).contents.notices)


def test_a_damaged_header_is_refused_without_its_text(file):
    header = file.with_suffix(".head") if file.suffix == ".data" else file
    header.write_text(f"{PATIENT}\n" * 200)
    with pytest.raises(UserError, match=file.name) as refusal:
        open_recording(file)
    assert PATIENT not in str(refusal.value)


@pytest.mark.parametrize("dtype", ["<i2", "<i4"])
def test_neuroscan_is_read_whatever_its_count_of_samples_says(tmp_path, dtype):
    neuroscan(tmp_path / "a.cnt", SAMPLES, dtype, declared=77)
    np.testing.assert_allclose(microvolts(tmp_path / "a.cnt"), SAMPLES, atol=0.051)


def test_the_time_between_an_mffs_epochs_is_a_gap(tmp_path):
    pytest.importorskip("mffpy")
    mff(file := tmp_path / "a.mff", SAMPLES)
    values = microvolts(file)[:, :3]
    np.testing.assert_allclose(values[~np.isnan(values[:, 0])], SAMPLES, atol=0.001)
    assert [(gap.start, gap.seconds) for gap in rtscreen.inspect(file).gaps] == [(2, 60)]
    assert [marker[:2] for marker in open_recording(file).contents.markers] == [(63, "7")]


@pytest.mark.parametrize(
    ("name", "sfreq", "seconds", "columns", "reference", "pauses"),
    [
        ("MB0400FU.EEG", 200, 29, 25, "c3+c4", []),
        ("test_nicolet_raw.data", 256, 2, 29, None, []),
        ("curry8.cdt", 500, 10, 3, None, []),
        ("test_CA_208_start_stop.cnt", 1000, 11.087, 88, "CPz", [0.25, 0.25]),
        ("test_CA_208_start_stop.vhdr", 1000, 11.087, 88, None, [8.71, 9.3]),
    ],
)
def test_real_files(name, sfreq, seconds, columns, reference, pauses):
    recording = open_recording(file := real(name))
    assert (recording.layout.sfreq, recording.seconds) == (sfreq, seconds)
    assert (len(recording.header.columns), recording.layout.reference) == (columns, reference)
    assert [round(gap.seconds, 2) for gap in rtscreen.inspect(file).gaps] == pauses


def test_a_curry_file_cut_short_gives_what_is_whole(tmp_path):
    for part in (whole := real("curry8.cdt")).parent.glob("curry8.*"):
        shutil.copyfile(part, tmp_path / part.name)
    os.truncate(file := tmp_path / whole.name, 3000 * 12 + 5)
    assert microvolts(whole)[:, 0].std() == pytest.approx(102.487, abs=0.001)  # as its BDF source
    np.testing.assert_array_equal(microvolts(file), microvolts(whole)[:3000])
    assert "3000 of its 5000" in open_recording(file).contents.notices[0]
