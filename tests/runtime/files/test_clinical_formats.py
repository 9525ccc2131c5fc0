"""The formats of clinical systems, generated and real."""

import os
import shutil
from pathlib import Path

import mne
import numpy as np
import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.files import open_recording
from tests.support.clinical import CLINICAL, PATIENT, curry, gdf, mff, neuroscan, nihon_kohden
from tests.support.signals import FRONTAL, eeg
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
    assert [marker[:2] for marker in contents.markers] == (
        [(3 + (pause or 0), "7")] if marked else []
    )
    assert PATIENT not in f"{contents} {facts}"


def test_a_file_cut_short_gives_what_is_whole(file):
    data = file.with_suffix(".dat") if file.suffix == ".lay" else file
    os.truncate(data, data.stat().st_size - 1001)
    whole = microvolts(file)
    assert 768 <= len(whole) < 1024
    np.testing.assert_allclose(whole, SAMPLES[: len(whole)], atol=0.051)
    assert "cut short" in str(open_recording(file).contents.notices)


def test_a_damaged_header_is_refused_without_its_text(file):
    header = file.with_suffix({".data": ".head", ".cdt": ".cdt.dpa"}.get(file.suffix, file.suffix))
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


def test_an_mff_states_its_reference_and_a_marker_past_its_end_gets_a_notice(tmp_path):
    pytest.importorskip("mffpy")
    mff(file := tmp_path / "a.mff", SAMPLES, marked_at=70)
    recording = open_recording(file)
    assert recording.layout.reference == "Cz"
    assert "outside the recording: 1" in str(recording.contents.notices)


def test_a_gdfs_unit_and_reference_are_read_and_a_marker_past_its_end_gets_a_notice(tmp_path):
    gdf(file := tmp_path / "a.gdf", SAMPLES, "mV", "AgCl, Ref: Cz", marked_at=5000)
    np.testing.assert_allclose(microvolts(file) / 1000, SAMPLES, atol=0.051)
    recording = open_recording(file)
    assert recording.layout.reference == "Cz"
    assert "outside the recording: 1" in str(recording.contents.notices)


@pytest.mark.parametrize("text", [False, True])
def test_currys_unit_order_and_reference_are_read(tmp_path, text):
    curry(file := tmp_path / "a.cdt", SAMPLES, "mV", text)
    np.testing.assert_allclose(microvolts(file) / 1000, SAMPLES, atol=0.01)
    layout = open_recording(file).layout
    assert (layout.names, layout.reference) == (FRONTAL, "Cz")


def test_nihon_kohden_in_lower_case_and_cut_in_its_first_block(tmp_path):
    nihon_kohden(file := tmp_path / "a.eeg", SAMPLES)
    file.with_suffix(".21E").rename(file.with_suffix(".21e"))
    os.truncate(file, 9000)
    recording = open_recording(file)
    assert recording.layout.names == FRONTAL
    assert "cut short: it has 348 whole" in str(recording.contents.notices)


@pytest.mark.parametrize("name", ["MB0400FU.EEG", "curry8.cdt"])
def test_a_real_file_is_read_as_mne_reads_it(name):
    pytest.importorskip("curryreader")
    contents = open_recording(file := real(name)).contents
    raw = mne.io.read_raw(file, verbose="error")
    assert [column.label for column in contents.header.columns] == raw.ch_names
    values = contents.values(0, contents.samples)
    np.testing.assert_allclose(values, raw.get_data().T * 1e6, rtol=1e-6, atol=0.001)
    assert [marker.text for marker in contents.markers] == list(raw.annotations.description)
    np.testing.assert_allclose([m.stamp for m in contents.markers], raw.annotations.onset)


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


def test_an_ant_marker_past_the_end_gets_a_notice(tmp_path):
    data = real("test_CA_208_start_stop.cnt").read_bytes()  # it ends in its last marker
    (file := tmp_path / "a.cnt").write_bytes(data[:-16] + (99999).to_bytes(8, "little") + data[-8:])
    assert "outside the recording: 1" in str(open_recording(file).contents.notices)


def test_a_curry_file_cut_short_gives_what_is_whole(tmp_path):
    for part in (whole := real("curry8.cdt")).parent.glob("curry8.*"):
        shutil.copyfile(part, tmp_path / part.name)
    os.truncate(file := tmp_path / whole.name, 3000 * 12 + 5)
    assert microvolts(whole)[:, 0].std() == pytest.approx(102.487, abs=0.001)  # as its BDF source
    np.testing.assert_array_equal(microvolts(file), microvolts(whole)[:3000])
    assert "3000 of its 5000" in open_recording(file).contents.notices[0]
