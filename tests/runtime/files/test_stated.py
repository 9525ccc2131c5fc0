"""What a source states is read wherever it states it, and nothing is left out in silence."""

import gzip
import json

import numpy as np
import pytest

from rtscreen.errors import UserError
from rtscreen.files import open_recording, unpacked
from rtscreen.files.xdf import writer
from rtscreen.layout.chunk import Marker
from rtscreen.layout.electrodes import reference_name
from rtscreen.layout.header import Overrides
from rtscreen.layout.remarks import remarks
from rtscreen.layout.resolve import resolve
from rtscreen.layout.stream_xml import read_header
from tests.support.signals import eeg, plain_header, plain_layout, stamped, write_edf, write_xdf

SITES = ("Fp1", "Fz", "Fp2")
SIGNAL = eeg(4, SITES)
ROWS = [",".join(f"{value:.3f}" for value in row) for row in SIGNAL]
TEXT = "# Sample rate: 256\nFp1 (uV),Fz (uV),Fp2 (uV)\n" + "\n".join(ROWS) + "\n"


def said(recording):
    return " ".join(recording.contents.notices)


def stream(desc="", types=("EEG",) * 3):
    channels = "".join(
        f"<channel><label>{site}</label><unit>uV</unit><type>{kind}</type></channel>"
        for site, kind in zip(SITES, types, strict=True)
    )
    return read_header(
        "<info><channel_count>3</channel_count><nominal_srate>256</nominal_srate>"
        f"<desc><channels>{channels}</channels>{desc}</desc></info>"
    )


@pytest.mark.parametrize(
    ("labels", "names", "reference"),
    [
        ("Fp1-Cz Fp2-Cz ECG", "Fp1 Fp2", "Cz"),
        ("Fp1-CPz Fp2-CPz O1-CPz T3-T5", "Fp1 Fp2 O1 T7-P7", "CPz"),
        ("Fp1-G2 Fp2-G2", "Fp1 Fp2", None),
        ("C3-A2 C4-A1", "C3 C4", "A1 and A2"),
        ("Fpz-Cz Pz-Oz", "Fpz-Cz Pz-Oz", None),
        ("Fp1-F7 F7-T7 Fz-Cz C3-Cz", "Fp1-F7 F7-T7 Fz-Cz C3-Cz", None),
        ("A1 A2 A4 A5 A6 C1 C2 C3", "A1 A2 A4 A5 A6 C1 C2 C3", None),
    ],
)
def test_a_common_suffix_is_the_reference(labels, names, reference):
    layout = resolve(plain_header(labels.split()))
    assert (" ".join(layout.names), layout.reference) == (names, reference)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Single electrode placed on FCz", "FCz"),
        ("average reference", "average"),
        ("A1 and A2",) * 2,
        ("average of all channels", "average"),
        ("Avg Ref", "average"),
        ("(A1+A2)/2", "linked ears"),
        ("linked earlobes", "linked ears"),
        ("average of the mastoids", "linked mastoids"),
        ("Left mastoid", "M1"),
        ("Cz (vertex)", "Cz"),
    ],
)
def test_a_reference_in_words(text, name):
    assert reference_name(text) == name


@pytest.mark.parametrize(
    ("desc", "reference"),
    [
        ("<label>Cz</label>", "Cz"),
        ("<label>M1</label><label>M2</label>", "linked mastoids"),
        ("<label>Cz</label><common_average>Yes</common_average>", "average"),
        ("FCz", "FCz"),
        ("<label>n/a</label>", None),
    ],
)
def test_a_stream_states_its_reference(desc, reference):
    assert resolve(stream(f"<reference>{desc}</reference>")).reference == reference


def test_the_user_outranks_the_source_with_a_notice():
    header, overrides = stream("<reference>Cz</reference>"), Overrides(reference="LE")
    layout = resolve(header, overrides)
    assert layout.reference == "linked ears"
    assert "states the reference Cz" in remarks(header, layout, overrides)[0]
    assert remarks(header, resolve(header), Overrides()) == []


def test_a_site_of_another_type_is_named_and_can_be_reached():
    header = stream(types=("signal", "unknown", "EOG"))
    assert resolve(header).names == ("Fp1", "Fz")
    assert "Fp2 (of type EOG)" in remarks(header, resolve(header), Overrides())[0]
    assert resolve(header, Overrides(("Fp2=Fp2",))).names == SITES


@pytest.fixture
def bids(tmp_path):
    """Return a function that writes sidecars beside a recording, or above it, and opens it."""
    folder = tmp_path / "sub-1" / "eeg"
    folder.mkdir(parents=True)
    (tmp_path / "dataset_description.json").write_text("{}")
    write_edf(file := folder / "sub-1_task-rest_eeg.edf", SIGNAL, SITES)

    def opened(files):
        for name, text in files.items():
            ((folder if name.startswith("sub-") else tmp_path) / name).write_text(text)
        return open_recording(file)

    return opened


def test_settings_are_inherited_key_by_key(bids):
    top = {"EEGReference": "Cz", "PowerLineFrequency": 50, "Manufacturer": "ANT"}
    recording = bids(
        {
            "task-rest_eeg.json": json.dumps(top),
            "task-zother_eeg.json": '{"EEGReference": "Pz"}',
            "sub-1_task-rest_eeg.json": '{"PowerLineFrequency": 60, "SamplingFrequency": 500}',
        }
    )
    layout = recording.layout
    assert (layout.reference, layout.mains, layout.device, layout.sfreq) == ("Cz", 60, "ANT", 256)
    assert "500 Hz" in said(recording)


@pytest.mark.parametrize(
    ("rows", "names", "notice"),
    [
        ("Fp1,EEG,uV,good Fz,EEG,n/a,n/a Fp2,EEG,µV,good", SITES, ""),
        ("Fp2,EEG,uV, Fz,EEG,uV, Fp1,EEG,uV,", SITES, "in another order"),
        ("O1,EEG,uV, Fz,EEG,uV, Fp1,EEG,uV,", ("O1", "Fz", "Fp1"), "Fp1 as O1"),
        ("Fp1,EEG,uV, Fp2,EEG,uV,bad Fz,EEG,uV,", SITES[:2], "Fp2 (marked bad)"),
        ("Fz,EOG,uV,", ("Fp1", "Fp2"), "Fz (of type EOG)"),
        ("Fp1,EEG,V, Fz,EEG,V, Fp2,EEG,V,", SITES, "V for uV"),
    ],
)
def test_the_table_of_channels(bids, rows, names, notice):
    table = f"name,type,units,status {rows}".replace(" ", "\n").replace(",", "\t")
    recording = bids({"task-rest_channels.tsv": table})
    assert recording.layout.names == names
    assert {electrode.microvolts for electrode in recording.layout.eeg} == {1}
    assert notice in said(recording) if notice else not said(recording)


def test_settings_are_inherited_without_a_description_of_the_data_set(bids, tmp_path):
    (tmp_path / "dataset_description.json").unlink()
    assert bids({"task-rest_eeg.json": '{"EEGReference": "Pz"}'}).layout.reference == "Pz"


def test_events_are_markers(bids):
    table = "onset\tduration\ttrial_type\tvalue\n1.5\t0\tgo\t1\n2\t0\tn/a\t7\n99\t0\tlate\t1\n"
    recording = bids({"sub-1_task-rest_events.tsv": table})
    assert recording.contents.markers == [Marker(1.5, "go"), Marker(2, "7")]
    assert "1 events" in said(recording)


def test_a_pause_that_only_the_table_of_events_marks_is_a_break(bids):
    table = "onset\tduration\ttrial_type\n1\t5\tboundary\n2\t0\tgo\n"
    contents = bids({"sub-1_task-rest_events.tsv": table}).contents
    assert contents.stamps(256, 257) == [6]
    assert contents.markers == [Marker(7, "go")]


def test_a_title_states_the_reference_the_unit_and_the_mains(tmp_path):
    title = "# Reference: linked ears\n# Units: mV\n# Line frequency: 60 Hz\n"
    (file := tmp_path / "a.csv").write_text(title + TEXT.replace(" (uV)", ""))
    layout = open_recording(file).layout
    assert (layout.reference, layout.eeg[0].microvolts, layout.mains) == ("linked ears", 1e3, 60)


@pytest.mark.parametrize(
    ("label", "texts"), [("Event Id", ["7", "8"]), ("stim", ["7:8"]), ("cue", [])]
)
def test_a_column_of_markers_is_read_or_named(tmp_path, label, texts):
    rows = [f"{row},{'7:8' * (i == 512)}" for i, row in enumerate(ROWS)]
    (file := tmp_path / "a.csv").write_text("\n".join([f"Fp1,Fz,Fp2,{label}", *rows]))
    recording = open_recording(file, Overrides(unit="uV", sfreq=256))
    assert recording.contents.markers == [Marker(2, text) for text in texts]
    assert ("cue" in said(recording)) == (not texts)


@pytest.mark.parametrize(("cut", "lost"), [(0, 0), (1, 0), (3, 1), (10, 1)])
def test_text_that_was_cut_short_gives_its_whole_rows(tmp_path, cut, lost):
    (file := tmp_path / "a.csv").write_bytes(TEXT[: len(TEXT) - cut].encode())
    recording = open_recording(file)
    assert recording.contents.samples == len(ROWS) - lost
    assert ("cut short" in said(recording)) == bool(lost)


@pytest.mark.parametrize("name", ["a.csv", "a.xdf"])
def test_gzipped_files(tmp_path, monkeypatch, name):
    plain, packed = tmp_path / name, tmp_path / f"{name}.gz"
    plain.write_text(TEXT) if name == "a.csv" else write_xdf(plain, stamped(SIGNAL), SITES)
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    np.testing.assert_allclose(next(open_recording(packed).chunks()).samples, SIGNAL, atol=1e-3)
    packed.write_bytes(packed.read_bytes()[:-20])
    assert "cut short" in said(open_recording(packed))
    monkeypatch.setattr(unpacked, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match="unpacks to more than the limit"):
        open_recording(packed)


def test_markers_on_another_clock_are_left_out_with_a_notice(tmp_path):
    recorder = writer.Recorder(file := tmp_path / "a.xdf", plain_header(), plain_layout())
    recorder.write(stamped(SIGNAL))
    for marker in (Marker(1002, "ours"), Marker(5000, "other")):
        recorder.mark(marker)
    recorder.close()
    foreign = file.read_bytes().replace(b"rtscreen>", b"somebody>")
    file.write_bytes(foreign.replace(b"</sample_count>", b"</broken_count>"))  # in the footers
    recording = open_recording(file)
    assert [marker.text for marker in recording.contents.markers] == ["ours"]
    assert "1 markers are left out" in said(recording)
