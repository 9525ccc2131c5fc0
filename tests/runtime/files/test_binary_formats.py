"""What binary files state about their reference, parts, pauses, triggers and units."""

import os

import edfio
import mne
import numpy as np
import pytest
from scipy.io import savemat

import rtscreen
from rtscreen import Overrides, UserError
from rtscreen.files import files_read, open_recording
from tests.support.clinical import persyst
from tests.support.formats import raw_of
from tests.support.signals import FRONTAL, eeg, write_edf
from tests.support.sources import microvolts

SAMPLES = eeg(4)


def vhdr(path, samples, ref="", unit="µV", marks=(), more="", order="MULTIPLEXED"):
    stored = samples.T if order == "VECTORIZED" else samples
    (stored * 2).astype("<f4").tofile(path.with_suffix(".eeg"))
    channels = "".join(f"Ch{i}={name},{ref},0.5,{unit}\n" for i, name in enumerate(FRONTAL, 1))
    path.write_text(
        f"[Common Infos]\nDataFile={path.stem}.eeg\nMarkerFile={path.stem}.vmrk\n"
        f"DataOrientation={order}\nNumberOfChannels=3\nDataPoints={len(samples)}\n"
        "SamplingInterval=3906.25\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        f"[Channel Infos]\n{channels}{more}",
        "utf-8",
    )
    lines = "".join(f"Mk{i}={mark}\n" for i, mark in enumerate(marks, 1))
    path.with_suffix(".vmrk").write_text(f"[Marker Infos]\n{lines}")
    return path


def eeglab(path, samples, ref="common", each="", events=()):
    samples.astype("<f4").tofile(path.with_suffix(".fdt"))
    fields = {"nbchan": 3, "pnts": len(samples), "srate": 256, "data": f"{path.stem}.fdt"}
    fields["chanlocs"] = np.array([(n, each) for n in FRONTAL], [("labels", "O"), ("ref", "O")])
    fields["event"] = np.array(list(events), [("type", "O"), ("latency", "O"), ("duration", "O")])
    savemat(path, {"EEG": fields | {"ref": ref}})
    return path


def fif(path, samples):
    raw_of(samples).save(path, verbose="error")


def gaps(path):
    return [(gap.start, gap.seconds) for gap in rtscreen.inspect(path).gaps]


def markers(path):
    return [marker[:2] for marker in open_recording(path).contents.markers]


def notices(path):
    return " ".join(open_recording(path).contents.notices)


@pytest.mark.parametrize(
    ("write", "name", "stated", "reference"),
    [
        (vhdr, "a.vhdr", {"ref": "Cz"}, "Cz"),
        (vhdr, "a.vhdr", {"more": "[Comment]\nReference Channel Name = FCz\n"}, "FCz"),
        (vhdr, "a.vhdr", {}, None),
        (eeglab, "a.set", {"ref": "averef", "each": "Cz"}, "average"),
        (eeglab, "a.set", {"each": "A1 A2"}, "linked ears"),
        (eeglab, "a.set", {}, None),
    ],
)
def test_the_reference_is_read(tmp_path, write, name, stated, reference):
    assert open_recording(write(tmp_path / name, SAMPLES, **stated)).layout.reference == reference


@pytest.mark.parametrize(
    ("to", "projection", "applied", "reference"),
    [
        ("average", True, True, "average"),
        ("average", True, False, None),
        ("average", False, False, "average"),
        (["Fp1"], False, False, "custom"),
    ],
)
def test_a_fifs_reference_is_read(tmp_path, to, projection, applied, reference):
    with mne.use_log_level("error"):
        raw = raw_of(SAMPLES).set_eeg_reference(to, projection=projection)
        (raw.apply_proj() if applied else raw).save(tmp_path / "a_raw.fif")
    assert open_recording(tmp_path / "a_raw.fif").layout.reference == reference


def test_a_reference_among_an_edfs_texts_is_read(tmp_path):
    edf = edfio.read_edf(write_edf(tmp_path / "a.edf", SAMPLES))
    for signal in edf.signals:
        signal.prefiltering = "HP:0.1Hz Ref:Cz"
    edf.write(tmp_path / "b.edf")
    assert open_recording(tmp_path / "b.edf").layout.reference == "Cz"


@pytest.mark.parametrize(("write", "suffix"), [(vhdr, "vhdr"), (eeglab, "set"), (persyst, "lay")])
def test_a_renumbered_recording_never_reads_another_persons_samples(tmp_path, write, suffix):
    write(tmp_path / f"p2.{suffix}", SAMPLES)
    write(tmp_path / f"p3.{suffix}", -SAMPLES)
    for old, new in (("p2", "p1"), ("p3", "p2")):
        for part in list(tmp_path.glob(f"{old}.*")):
            part.rename(part.with_stem(new))
    file = tmp_path / f"p1.{suffix}"
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.051)
    assert set(files_read(file)) == set(tmp_path.glob("p1.*"))
    files_read(file)[1].unlink()
    with pytest.raises(UserError, match="files together"):
        open_recording(file)


def test_a_header_renamed_alone_finds_its_parts_and_says_so(tmp_path):
    file = vhdr(tmp_path / "a.vhdr", SAMPLES).rename(tmp_path / "b.vhdr")
    assert "points to" in notices(file)
    assert tmp_path / "a.eeg" in files_read(file)


def test_a_renumbered_split_fif_reads_its_own_parts(tmp_path):
    samples = np.tile(SAMPLES, (10, 1))
    for name, sign in (("p2", 1), ("p3", -1)):
        raw = raw_of(sign * samples)
        raw.save(tmp_path / f"{name}_raw.fif", split_size=2**20 + 70_000, verbose="error")
    for old, new in (("p2", "p1"), ("p3", "p2")):
        for part in list(tmp_path.glob(f"{old}*")):
            part.rename(tmp_path / part.name.replace(old, new))
    file = tmp_path / "p1_raw.fif"
    np.testing.assert_allclose(microvolts(file), samples, atol=0.001)
    assert files_read(file) == [file, tmp_path / "p1_raw-1.fif"]
    (tmp_path / "p1_raw-1.fif").unlink()
    assert "p1_raw-1.fif, is missing" in notices(file)


@pytest.mark.parametrize(
    ("write", "name"), [(vhdr, "a.vhdr"), (eeglab, "a.set"), (fif, "a_raw.fif")]
)
def test_a_file_cut_anywhere_in_its_samples_gives_what_is_whole(tmp_path, write, name):
    write(file := tmp_path / name, SAMPLES)
    assert not notices(file)
    data = files_read(file)[:2][-1]
    size = data.stat().st_size
    for lost in (57, 1001, 3072 + 56, 3072 + 64, 3072 + 72, 3072 + 80):
        os.truncate(data, size - lost)
        whole = microvolts(file)
        assert len(whole) >= 512
        np.testing.assert_allclose(whole, SAMPLES[: len(whole)], atol=0.001)
        assert "cut short" in notices(file)


def test_a_vectorized_file_is_read_whole_and_refused_when_cut(tmp_path):
    file = vhdr(tmp_path / "a.vhdr", SAMPLES, order="VECTORIZED")
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.001)
    os.truncate(tmp_path / "a.eeg", 9000)
    with pytest.raises(UserError, match="cut short"):
        open_recording(file)


def test_brainvision_as_text_is_read(tmp_path):
    more = "[Common Infos]\nDataFormat=ASCII\n[ASCII Infos]\nSkipLines=1\n"
    file = vhdr(tmp_path / "a.vhdr", SAMPLES, more=more)
    np.savetxt(tmp_path / "a.eeg", SAMPLES * 2, header="Fp1 Fpz Fp2")
    np.testing.assert_allclose(microvolts(file), SAMPLES)


def test_positions_do_not_matter(tmp_path):
    file = vhdr(tmp_path / "a.vhdr", SAMPLES, more="[Coordinates]\nCh1=0,0,0\nCh2=?\n")
    assert open_recording(file).layout.names == FRONTAL


def test_new_segments_give_the_pauses_length_and_lost_markers_a_notice(tmp_path):
    marks = ["New Segment,,1,1,0,20200101235950000000", "New Segment,,513,1,0,20200102000052000000"]
    file = vhdr(tmp_path / "a.vhdr", SAMPLES, marks=[*marks, "Comment,cue,769,1", "Comment,x,9999"])
    assert (gaps(file), markers(file)) == ([(2, 60)], [(63, "cue")])
    assert "outside the recording: 1" in notices(file)


def test_eeglabs_boundary_has_its_length(tmp_path):
    events = [("boundary", 512.5, 2560.0), (7.0, 769.0, np.nan)]
    file = eeglab(tmp_path / "a.set", SAMPLES, events=events)
    assert (gaps(file), markers(file)) == ([(2, 10)], [(13, "7")])


def test_the_unit_option_means_the_stored_numbers(tmp_path):
    mislabelled = vhdr(tmp_path / "a.vhdr", SAMPLES, unit="mV")
    for file, unit in ((mislabelled, "uV"), (eeglab(tmp_path / "b.set", SAMPLES * 1e-6), "V")):
        recording = open_recording(file, Overrides(unit=unit))
        read = recording.contents.values(0, 1024) * recording.layout.eeg[0].microvolts
        np.testing.assert_allclose(read, SAMPLES, atol=0.001)


def test_biosemis_status_gives_triggers_and_pauses(tmp_path):
    status = np.full(1024, 2**20 + 0xFF00, np.int32)
    status[:256] += 2**16
    status[512:768] += 2**16
    status[768:770] += 7
    signals = [edfio.BdfSignal(SAMPLES[:, 0], 256, label="Fp1", physical_dimension="uV")]
    signals.append(edfio.BdfSignal.from_digital(status, 256, label="Status"))
    edfio.Bdf(signals).write(file := tmp_path / "a.bdf")
    assert (gaps(file), markers(file)) == ([(2, 0.25)], [(3.25, "7")])


def test_a_fifs_stim_channel_gives_markers(tmp_path):
    info = mne.create_info([*FRONTAL, "STI 014"], 256, ["eeg"] * 3 + ["stim"])
    data = np.vstack([SAMPLES.T * 1e-6, 7 * (np.arange(1024) // 4 == 192)])
    mne.io.RawArray(data, info, verbose="error").save(tmp_path / "a_raw.fif", verbose="error")
    assert markers(tmp_path / "a_raw.fif") == [(3, "7")]


@pytest.mark.parametrize(
    ("kind", "starts", "expected"), [(b"C", (2, 3), [(2, 5)]), (b"D", (2,), [])]
)
def test_records_times_show_a_pause_but_one_wild_time_does_not(tmp_path, kind, starts, expected):
    file = write_edf(tmp_path / "a.edf", SAMPLES, annotations=[(0.5, "cue")])
    data = file.read_bytes().replace(b"EDF+C", b"EDF+" + kind)
    for start in starts:
        data = data.replace(b"+%d\x14\x14" % start, b"+%d\x14\x14" % (start + 5))
    file.write_bytes(data)
    assert gaps(file) == expected


def test_a_markers_duration_is_kept(tmp_path):
    file = vhdr(tmp_path / "a.vhdr", SAMPLES, marks=["Comment,BAD_,257,128", "Comment,cue,769,1"])
    for sfreq, expected in ((None, {(1, "BAD_", None): 0.5}), (128, {(2, "BAD_", None): 1})):
        assert open_recording(file, Overrides(sfreq=sfreq)).contents.durations == expected


def test_the_duration_of_an_event_in_a_sidecar_is_kept(tmp_path):
    file = vhdr(tmp_path / "sub-1_task-rest_eeg.vhdr", SAMPLES)
    table = "onset\tduration\ttrial_type\n1\t2\trest\n3\tn/a\tcue\n"
    (tmp_path / "sub-1_task-rest_events.tsv").write_text(table)
    assert open_recording(file).contents.durations == {(1, "rest", None): 2}
