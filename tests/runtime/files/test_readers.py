"""What every reader does, and the faults of the binary formats."""

import subprocess
import sys

import edfio
import numpy as np
import pytest

import rtscreen
from rtscreen import Overrides, UserError
from rtscreen.events import Gap, Mark
from rtscreen.files import open_recording
from tests.support.formats import NOTE, WRITERS, exported, xdf_stream
from tests.support.signals import FRONTAL, eeg, of, write_edf
from tests.support.sources import microvolts

SAMPLES = eeg(4)
STAMPS = np.arange(len(SAMPLES)) / 256


@pytest.fixture(params=WRITERS)
def file(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param, SAMPLES)
    return tmp_path / request.param


def test_a_reader_gives_microvolts_the_rate_and_the_markers(file):
    recording = open_recording(file)
    assert (recording.layout.names, recording.layout.sfreq) == (FRONTAL, 256)
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.002)
    contents = recording.contents
    np.testing.assert_array_equal(contents.values(300, 700), contents.values(0, 1024)[300:700])
    events = list(rtscreen.screen(file, "none"))
    (mark,) = of(Mark, events)
    assert (mark.start, mark.text) == (
        pytest.approx(NOTE[0], abs=1e-3),
        NOTE[1],
    )
    assert not of(Gap, events)


@pytest.mark.parametrize("content", [b"", b"Not what its name says.\n" * 30])
@pytest.mark.parametrize("name", [*WRITERS, "a.gdf"])
def test_another_kind_of_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=name):
        open_recording(tmp_path / name)


@pytest.mark.parametrize(("name", "note"), [("a.set", "boundary"), ("a_raw.fif", "EDGE boundary")])
def test_a_cut_is_a_break_and_later_markers_move_with_it(tmp_path, name, note):
    exported(tmp_path / name, SAMPLES, [(2, note), (3, "cue")])
    events = list(rtscreen.screen(tmp_path / name, "none"))
    (gap,), (mark,) = of(Gap, events), of(Mark, events)
    assert (gap.start, mark.start - gap.seconds) == pytest.approx((2, 3))


def test_a_missing_part_is_named(tmp_path):
    exported(tmp_path / "a.vhdr", SAMPLES)
    (tmp_path / "a.eeg").unlink()
    with pytest.raises(UserError, match="files together"):
        open_recording(tmp_path / "a.vhdr")


def patched(path, at, content):
    data = bytearray(path.read_bytes())
    data[at : at + len(content)] = content
    path.write_bytes(data)
    return path


def test_an_edf_whose_first_bytes_are_a_date_is_read(tmp_path):
    file = patched(write_edf(tmp_path / "a.edf", SAMPLES), 0, b"12.07.25")
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.002)


def test_a_discontinuous_edf_keeps_its_gap_and_the_notes_after_it(tmp_path):
    file = patched(
        write_edf(tmp_path / "a.edf", SAMPLES, annotations=[(3.5, "cue")]), 192, b"EDF+D"
    )
    data = file.read_bytes()
    for old, new in ((b"+2\x14\x14", b"+7\x14\x14"), (b"+3\x14\x14\0+3.5", b"+8\x14\x14\0+8.5")):
        data = data.replace(old, new)
    file.write_bytes(data)
    events = list(rtscreen.screen(file, "none"))
    assert [(gap.start, gap.seconds) for gap in of(Gap, events)] == [(2, 5)]
    assert [(mark.start, mark.text) for mark in of(Mark, events)] == [(8.5, "cue")]


def test_eeg_beside_a_faster_channel_keeps_its_own_rate(tmp_path):
    edf = edfio.read_edf(write_edf(tmp_path / "a.edf", SAMPLES))
    edf.append_signals(
        edfio.EdfSignal(np.arange(4096.0), 1024, label="ECG", physical_dimension="mV")
    )
    edf.write(tmp_path / "b.edf")
    assert open_recording(tmp_path / "b.edf").layout.sfreq == 256
    np.testing.assert_allclose(microvolts(tmp_path / "b.edf"), SAMPLES, atol=0.002)


def test_an_edf_cut_short_gives_its_whole_records_and_a_notice(tmp_path):
    file = write_edf(tmp_path / "a.edf", SAMPLES)
    file.write_bytes(file.read_bytes()[:-100])
    facts = rtscreen.inspect(file)
    assert (facts.seconds, facts.notices) == (
        3,
        ["a.edf was cut short: it has 3 of its 4 records."],
    )


def test_a_bdf_under_an_edfs_name_is_not_misread(tmp_path):
    WRITERS["a.bdf"](tmp_path / "a.edf", SAMPLES)
    with pytest.raises(UserError, match=r"\.bdf"):
        open_recording(tmp_path / "a.edf")


def test_an_xdf_cut_at_any_byte_gives_every_whole_chunk_and_a_notice(tmp_path):
    whole, file = b"XDF:" + xdf_stream(1, SAMPLES[:105], STAMPS[:105]), tmp_path / "a.xdf"
    last = 13 + 5 * 21
    for end in range(len(whole) - last + 1, len(whole)):
        file.write_bytes(whole[:end])
        np.testing.assert_array_equal(microvolts(file), SAMPLES[:100].astype("f4"))
        assert "cut short" in open_recording(file).contents.notices[0]
    for end in range(0, len(whole) - last, 23):
        file.write_bytes(whole[:end])
        with pytest.raises(UserError):
            open_recording(file)


def test_two_eeg_streams_in_an_xdf_are_never_chosen_between(tmp_path):
    file = tmp_path / "a.xdf"
    file.write_bytes(b"XDF:" + xdf_stream(1, SAMPLES, STAMPS) + xdf_stream(2, -SAMPLES, STAMPS))
    with pytest.raises(UserError, match=r"stream1.*stream2.*a\.xdf#1"):
        open_recording(file)
    np.testing.assert_allclose(microvolts(f"{file}#stream2"), -SAMPLES, atol=0.001)


def test_inspect_tells_all_but_the_amplitudes_of_a_file_without_a_unit(tmp_path):
    facts = rtscreen.inspect(write_edf(tmp_path / "a.edf", SAMPLES, unit=""))
    assert (facts.eeg_channels, facts.rms_uv) == (FRONTAL, {})
    assert "--unit" in facts.notices[0]


def test_past_a_limit_a_file_is_refused(tmp_path):
    edf = patched(write_edf(tmp_path / "a.edf", SAMPLES), 252, b"9999")
    (xdf := tmp_path / "a.xdf").write_bytes(
        b"XDF:" + xdf_stream(1, SAMPLES, STAMPS, name="x" * 2**22)
    )
    (wide := tmp_path / "wide.csv").write_text(("1," * 1025 + "\n") * 3)
    (long := tmp_path / "long.csv").write_text("1," * 2**16)
    for file, words in ((edf, "1024"), (xdf, "4 MB"), (wide, "1024"), (long, "65536")):
        with pytest.raises(UserError, match=f"limit.* {words}"):
            open_recording(file)
    with pytest.raises(UserError, match="50000"):
        open_recording(write_edf(tmp_path / "b.edf", SAMPLES), Overrides(sfreq=1e6))


def test_a_live_session_imports_no_reader_and_no_driver():
    heavy = "{'mne', 'pandas', 'h5py', 'pyxdf', 'brainflow', 'websockets', 'rtscreen_drivers'}"
    code = f"import sys, rtscreen.api.run; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_xdf_that_leaves_stamps_out_is_read_as_well(tmp_path):
    whole, file = xdf_stream(1, SAMPLES[:2], STAMPS[:2]), tmp_path / "a.xdf"
    last = whole[-55:]  # its chunk of two rows, of which the second loses its stamp
    file.write_bytes(b"XDF:" + whole[:-55] + b"\x04\x2a" + last[2:34] + b"\0" + last[-12:])
    np.testing.assert_array_equal(microvolts(file), SAMPLES[:2].astype("f4"))
    assert list(next(open_recording(file).chunks()).stamps) == list(STAMPS[:2])


def test_an_edf_with_nonstandard_ranges_and_a_latin_1_note_keeps_its_scale(tmp_path):
    file = write_edf(tmp_path / "a.edf", SAMPLES, annotations=[(1, "ferme")])
    data, count = file.read_bytes(), len(FRONTAL) + 1
    physical = slice(256 + 104 * count, 256 + 120 * count)
    assert b"." in data[physical]
    file.write_bytes(data.replace(b"-32768  ", b"-32768.0").replace(b"ferme", b"ferm\xe9"))
    patched(file, physical.start, data[physical].replace(b".", b",").replace(b" ", b"\0"))
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=0.002)
    assert [marker.text for marker in open_recording(file).contents.markers] == ["fermé"]


def test_an_edf_cut_inside_its_header_is_refused(tmp_path):
    whole = (file := write_edf(tmp_path / "a.edf", SAMPLES)).read_bytes()
    for end in range(0, int(whole[184:192]), 37):
        file.write_bytes(whole[:end])
        with pytest.raises(UserError, match="damaged"):
            open_recording(file)
