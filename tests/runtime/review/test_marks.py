"""What is marked bad is obeyed everywhere, and survives an export."""

import math
import shutil
import threading

import mne
import numpy as np
import pytest

import rtscreen
from rtscreen.events import Artefact, Measures, Window
from rtscreen.files import marks_path, open_recording
from rtscreen.files.bad_marks import store_marks
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.scoring.windows import recording_windows
from rtscreen_offline.cohorts.cohort import Entry
from tests.support.processes import unique
from tests.support.signals import FRONTAL, assert_same_results, eeg, of, write_edf

NAMES = (*FRONTAL, "O1", "O2")
PLAN = (0, "rtscreen phase: closed"), (30, "rtscreen break: talk"), (34, "rtscreen phase: open")
SPANS = [BadSpan(0.0, math.inf, ("O1",)), BadSpan(0.0, 2.5), BadSpan(20.25, 3.5)]
SPANS += [BadSpan(40.0, 2.0, ("O2",))]


def mark(path, spans):
    store_marks(open_recording(path), marks_path(path), spans)
    return path


@pytest.fixture
def plain(tmp_path):
    return write_edf(tmp_path / "a.edf", eeg(64, NAMES, blinks=True), NAMES, annotations=PLAN)


def clean(path):
    found = of(Measures, rtscreen.screen(path, "none"))
    return {m.phase: {n: s for n, s in m.electrode_seconds.items() if s} for m in found}


def test_measures_models_and_cohorts_obey_marks_until_they_are_removed(plain, model):
    before, content, files = clean(plain), plain.read_bytes(), Entry(plain, "P", ()).files()
    events = list(rtscreen.screen(mark(plain, SPANS), model))
    marked = [w.start for w in of(Window, events) if w.reason == "marked"]
    assert marked == [2, 20, 22]  # the first window is still settling
    assert "marked" in {artefact.kind for artefact in of(Artefact, events)}
    after = clean(plain)
    assert "O1" in before["open"].keys() - after["open"].keys()
    assert after["open"]["O2"] < before["open"]["O2"]
    assert after["open"]["Fz"] == before["open"]["Fz"]
    stretches = recording_windows(open_recording(plain), model.manifest.graph)
    assert [w.start for _, some in stretches for w, _ in some if w.reason == "marked"] == marked
    assert Entry(plain, "P", ()).files() == [*files, marks_path(plain)]  # they key the cache
    assert clean(mark(plain, [])) == before
    assert plain.read_bytes() == content


def test_a_replayed_file_obeys_marks_and_hands_them_to_its_session(plain, model, tmp_path):
    mark(plain, SPANS)
    with rtscreen.run(file=plain, model=model, speed=40, out=tmp_path / "session") as session:
        ahead = (session.folder / "raw.xdf.marks.json").read_bytes()
        live = list(session)
    marks_path(session.folder).write_bytes(ahead)  # as a crash would leave them
    assert "marked" in {window.reason for window in of(Window, live)}
    assert_same_results(list(rtscreen.screen(session.folder, model)), live)


def test_a_replay_over_lsl_says_that_it_sends_what_is_marked(plain):
    told, stop = [], threading.Event()
    stop.set()
    rtscreen.replay(mark(plain, SPANS), unique(), stop=stop, tell=told.append)
    assert "sent too: 3 spans (8.0 s), O1" in told[0]


def test_marks_belong_to_their_recordings_samples(plain, tmp_path):
    other = write_edf(tmp_path / "b.edf", eeg(64, NAMES, seed=1), NAMES)
    shutil.copy(marks_path(mark(plain, SPANS)), marks_path(other))
    with pytest.raises(rtscreen.UserError, match="other samples"):
        open_recording(other)
    marks_path(other).write_text('{"version": 2}')
    with pytest.raises(rtscreen.UserError, match="cannot be read"):
        open_recording(other)


def test_marks_follow_renamed_electrodes_and_a_corrected_rate(plain):
    overrides = rtscreen.Overrides(channels=("O1=Oz",), sfreq=128.0)
    spans = open_recording(mark(plain, SPANS), overrides).contents.bad_spans
    assert (spans[0].channels, spans[2]) == (("Oz",), BadSpan(40.5, 7.0))


@pytest.mark.parametrize("kind", ["edf", "bdf", "bids", "csv"])
def test_an_export_screens_back_to_the_same_phases_and_clean_signal(plain, kind):
    exported = rtscreen.export(mark(plain, SPANS), kind)
    assert clean(exported) == clean(plain)
    contents = open_recording(exported).contents
    assert len(contents.markers) == len(PLAN) + 3
    lasting = {marker.text: seconds for marker, seconds in contents.durations.items()}
    assert [lasting[text] for _, text in PLAN] == pytest.approx([30, 4, 30])


def test_mne_sees_the_same_in_an_export_as_in_the_raw(plain):
    raw = rtscreen.to_raw(mark(plain, SPANS))
    assert raw.info["bads"] == ["O1"]
    original = mne.io.read_raw_edf(plain, verbose="error").get_data()
    np.testing.assert_allclose(raw.get_data(), original, atol=1e-9)

    def notes(raw):
        return {
            (round(n["onset"], 3), round(n["duration"], 3), n["description"], *sorted(names))
            for n, names in zip(raw.annotations, raw.annotations.ch_names, strict=True)
            if n["duration"]
        }

    assert notes(raw) == notes(mne.io.read_raw_edf(rtscreen.export(plain), verbose="error"))
    assert {(20.25, 3.5, "BAD_marked"), (40, 2, "BAD_marked", "O2")} < notes(raw)
    assert "BAD_auto_blink" in raw.annotations.description


def test_a_dead_electrode_does_not_cost_mne_the_others(tmp_path):
    samples = eeg(30, NAMES)
    samples[1:, -1] = 0
    raw = rtscreen.to_raw(write_edf(tmp_path / "a.edf", samples, NAMES))
    assert raw.get_data(reject_by_annotation="omit", verbose="error").shape[1] > 0.8 * raw.n_times
    assert "BAD_auto_electrode O2" in raw.annotations.description
