"""Channels, markers and samples that a reader might drop or move without a word."""

import gzip
import os
from contextlib import suppress

import edfio
import h5py
import numpy as np
import pytest

from rtscreen import Overrides, UserError
from rtscreen.files import open_recording
from rtscreen_offline.cohorts.cohort import Entry
from tests.support.formats import csv_lines, exported, grecorder, xdf_stream
from tests.support.signals import eeg
from tests.support.sources import microvolts

SAMPLES = eeg(8)


def said(file, *overrides):
    return " ".join(open_recording(file, *overrides).contents.notices)


@pytest.mark.parametrize("rate", [128, 200, 512])
def test_a_channel_at_another_rate_is_reached_by_its_label(tmp_path, rate):
    def wave(sfreq):
        return 5000 + 20 * np.sin(2 * np.pi * 10 * np.arange(8 * sfreq) / sfreq)

    rates = {"Fp1": 256, "Fp2": 256, "Fz": rate, "SpO2": 1}
    signals = [
        edfio.EdfSignal(wave(sfreq), sfreq, label=label, physical_dimension="uV")
        for label, sfreq in rates.items()
    ]
    edfio.Edf(signals).write(file := tmp_path / "a.edf")
    assert "another rate: Fz." in said(file)
    recording = open_recording(file, named := Overrides(channels=("Fz=Fpz",)))
    assert recording.layout.names == ("Fp1", "Fp2", "Fpz")
    assert said(file, named) == f"Fz is resampled from {rate} Hz."
    whole = recording.contents.values(0, 2048)
    np.testing.assert_allclose(whole[30:-30, 2], wave(256)[30:-30], atol=0.1)
    np.testing.assert_allclose(recording.contents.values(768, 1023), whole[768:1023])
    with pytest.raises(UserError, match="SpO2 has 1 Hz"):
        open_recording(file, Overrides(channels=("SpO2=Fpz",)))


@pytest.mark.parametrize("name", ["a_raw.fif", "a_raw.fif.gz", "A.FIF", "A.FIF.GZ"])
def test_a_cut_fif_gives_what_is_whole_and_counts_the_markers_past_it(tmp_path, name):
    exported(plain := tmp_path / "b_raw.fif", SAMPLES, [(1, "early"), (7.5, "late")])
    data = gzip.compress(plain.read_bytes()) if name.lower().endswith("gz") else plain.read_bytes()
    (file := tmp_path / name).write_bytes(data)
    assert not said(file)
    os.truncate(file, len(data) * 2 // 3)
    whole = microvolts(file)
    assert len(whole) >= 1024
    np.testing.assert_allclose(whole, SAMPLES[: len(whole)], atol=0.001)
    assert [marker.text for marker in open_recording(file).contents.markers] == ["early"]
    assert "cut short" in said(file)
    assert "outside the recording: 1" in said(file)


@pytest.mark.parametrize("chunks", [None, (256, 3)])
def test_a_cut_grecorder_file_gives_what_is_whole_and_its_reference(tmp_path, chunks):
    grecorder(file := tmp_path / "a.hdf5", SAMPLES[:1])
    with h5py.File(file, "a") as saved:
        task = saved.pop(name := "RawData/AcquisitionTaskDescription")[0]
        pair = b"<IsBipolar>true</IsBipolar><BipolarPhysicalChannelNumber>9"
        pair += b"</BipolarPhysicalChannelNumber><ChannelType>"
        saved[name] = np.array([task.replace(b"<ChannelType>", pair)])
        del saved["RawData/Samples"]
        saved.create_dataset("RawData/Samples", data=SAMPLES.astype("f4"), chunks=chunks)
    os.truncate(file, file.stat().st_size - 5001)
    whole = microvolts(file)
    assert 1536 <= len(whole) < 2048
    np.testing.assert_allclose(whole, SAMPLES[: len(whole)], atol=0.001)
    assert "cut short" in said(file)
    assert open_recording(file).layout.reference == "input 9"


def test_markers_on_another_clock_are_placed_by_when_they_were_written(tmp_path):
    def chunks(stream):
        while stream:
            size = 5 + int.from_bytes(stream[1:5], "little")
            yield stream[:size]
            stream = stream[size:]

    def cue(second):
        return list(chunks(xdf_stream(2, [f"at {second}"], [5000 + second], ())))

    signal = list(chunks(xdf_stream(1, SAMPLES, 1.7e9 + np.arange(2048) / 256)))
    for second in (6, 4, 1):
        signal.insert(4 + second * 256 // 100, cue(second)[-1])
    (file := tmp_path / "a.xdf").write_bytes(b"".join([b"XDF:", cue(0)[0], *signal]))
    stamps = [marker.stamp - 1.7e9 for marker in open_recording(file).contents.markers]
    assert stamps == pytest.approx([1, 4, 6], abs=0.4)
    assert "3 markers are on another clock" in said(file)


def test_a_marker_on_a_wild_stamps_row_stays_in_place(tmp_path):
    text = "\n".join(csv_lines(SAMPLES)).replace("\n1.500000,", "\n900.0,")
    (file := tmp_path / "a.csv").write_text(text, "utf-8")
    assert open_recording(file).contents.markers[0].stamp == pytest.approx(1.5, abs=1e-5)


def test_a_wild_stamp_does_not_move_a_labelled_span(tmp_path):
    stamps = np.arange(2048) / 256
    stamps[100] = 900
    (file := tmp_path / "a.xdf").write_bytes(b"XDF:" + xdf_stream(1, SAMPLES, stamps))
    contents = Entry(file, "P1", (0,), span=(2, 4)).open().contents
    np.testing.assert_allclose(contents.values(0, contents.samples), SAMPLES[512:1024], atol=0.001)


def test_brainflows_file_of_an_ant_neuro_board_is_in_volts(tmp_path):
    table = np.zeros((2048, 14))
    table[:, 1:4], table[:, -2] = SAMPLES * 1e-6, 1.7e9 + np.arange(2048) / 500
    np.savetxt(file := tmp_path / "a.csv", table, "%.9f", "\t")
    named = Overrides(channels=("2=Fp1", "3=Fpz", "4=Fp2"))
    np.testing.assert_allclose(microvolts(file, named), SAMPLES, atol=0.001)


@pytest.mark.parametrize("negative", ["(3.5)", "3.5-"])
def test_an_accountants_negatives_are_named_as_the_cause(tmp_path, negative):
    (file := tmp_path / "a.csv").write_text("Fp1,Fp2\n" + f"1.5,{negative}\n" * 300)
    with pytest.raises(UserError, match="minus sign in front"):
        open_recording(file)


def test_a_brainvision_header_or_marker_file_cut_within_a_line_is_noticed(tmp_path):
    header = tmp_path / "a.vhdr"
    exported(header, eeg(4), [(1.0, "one"), (2.0, "two")])
    whole, markers = open_recording(header), header.with_suffix(".vmrk")
    text = markers.read_bytes().rstrip()
    for end in range(1, len(text) + 1):
        markers.write_bytes(text[:end])
        read = open_recording(header).contents
        assert set(read.markers) <= set(whole.contents.markers)
        between_lines = b"\n" in text[end - 1 : end + 2] or text[:end].endswith(b"000")
        if not (between_lines or read.markers == whole.contents.markers):
            assert "cut short" in " ".join(read.notices), text[:end]
    assert not read.notices  # no line break at its end

    text, samples = header.read_bytes(), microvolts(header)
    last = text.rindex(b"\nCh")
    for end in range(last, text.index(b"\n", last + 1) + 1):
        header.write_bytes(text[:end])
        with suppress(UserError):
            assert np.array_equal(microvolts(header), samples)
    assert open_recording(header).layout == whole.layout
