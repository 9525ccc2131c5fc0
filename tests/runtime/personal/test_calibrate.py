import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import rtscreen
from rtscreen.bundle.archive import read_bundle
from rtscreen.errors import UserError
from rtscreen.events import Summary, Window
from rtscreen.files import marks_path, open_recording
from rtscreen.files.bad_marks import store_marks
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.personal.blocks import Between
from rtscreen.personal.fit import fit_session
from rtscreen.stages.phases import PHASE
from rtscreen.stages.ratings import rating_marker
from tests.support.calibrations import (
    BLOCK,
    PHASES,
    SFREQ,
    SITES,
    TASK,
    TIMES,
    TURNS,
    blinks,
    muscle,
    resting,
    rhythm,
    write_session,
)
from tests.support.signals import of, write_edf

CORE_ONLY = """
import sys
class Missing:
    def find_spec(self, name, *_):
        if name in ("torch", "sklearn", "safetensors", "rtscreen_offline"):
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Missing())
from rtscreen.cli import main
main()
"""
HEADSET = {"serial": "SN-4711", "device": "Cap", "reference": "Cz"}


def calibrate(recording, out, **options):
    options = {"between": None if "label" in options else "rest,task"} | options
    return rtscreen.calibrate(recording, target="load", participant="P1", out=out, **options)


def outcome(tmp_path, samples, markers=PHASES):
    out = tmp_path / "m.rtmodel"
    test = calibrate(write_session(tmp_path / "s", samples, markers), out)
    assert out.exists() == test.passed
    return test, read_bundle(out).manifest if test.passed else None


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    session = write_session(folder / "s", resting() + rhythm(), **HEADSET)
    assert calibrate(session, folder / "own.rtmodel").passed
    return folder / "own.rtmodel"


def later(own, folder, samples, **stated):
    session = write_session(folder / "later", samples, [], **HEADSET | stated)
    events = list(rtscreen.screen(session, own, participant="p01"))
    return [w for w in of(Window, events) if w.scores], of(Summary, events)[0].targets["load"]


def test_the_bundle_follows_the_state_in_a_later_session_from_its_first_window(own, tmp_path):
    windows, summary = later(own, tmp_path, resting(1) + rhythm(1 - TASK, seed=1))
    assert summary.grounded and all(window.grounded["load"] for window in windows)
    right = [(w.scores["load"] > 0.5) == (w.start // BLOCK % 2 == 0) for w in windows]
    assert np.mean(right) > 0.9


def test_the_bundle_names_neither_person_nor_headset_and_serves_nobody_else(own):
    manifest = zipfile.ZipFile(own).read("manifest.json")
    assert b"SN-4711" not in manifest and b'"P1"' not in manifest
    with pytest.raises(UserError, match="one person's own"):
        rtscreen.screen(own.parent / "s", own, participant="P2")


@pytest.mark.parametrize(
    "stated", [{"serial": "SN-4712"}, {"device": "Band"}, {"reference": "A1"}, {"names": "more"}]
)
def test_it_says_nothing_on_another_headset(own, tmp_path, stated):
    samples = resting(1)[:2560]
    if "names" in stated:
        samples, stated = np.hstack((samples, resting(2)[:2560, :1])), {"names": (*SITES, "Oz")}
    windows, summary = later(own, tmp_path, samples, **stated)
    assert {window.caveats["load"] for window in windows} == {summary.caveat} == {"another headset"}


@pytest.mark.parametrize("change", [lambda x: x / 5, lambda x: x - x.mean(axis=1, keepdims=True)])
def test_it_falls_silent_when_the_signal_becomes_unlike_its_own(own, tmp_path, change):
    windows, summary = later(own, tmp_path, np.where(TIMES < 60, resting(1), change(resting(1))))
    assert all(w.grounded["load"] for w in windows if w.start < 58)
    assert {w.caveats.get("load") for w in windows if w.start > 72} == {summary.caveat}
    assert "unlike" in summary.caveat


def test_an_unbroken_rest_fails(tmp_path):
    test, _ = outcome(tmp_path, resting())
    assert not test.passed and "did not beat chance" in test.message


@pytest.mark.parametrize(
    ("planted", "kind"), [(blinks(), "blinks"), (blinks(1.3), "blinks"), (muscle(), "muscle")]
)
class TestArtefacts:
    def test_alone_they_are_named_and_fail(self, tmp_path, planted, kind):
        test, _ = outcome(tmp_path, resting() + planted)
        assert not test.passed and f"differ mainly in {kind}" in test.message

    def test_beside_a_state_the_model_does_without_them(self, tmp_path, planted, kind):
        test, manifest = outcome(tmp_path, resting() + planted + rhythm())
        assert test.passed and test.artefacts == kind and kind in test.message
        assert manifest.graph.gate.artefacts or "Fp1" not in manifest.graph.names


@pytest.mark.parametrize("order", ["rtrt", "rrrttt"])
def test_too_few_turns_are_refused_with_the_number_needed(tmp_path, order):
    markers = [(BLOCK * k, PHASE + {"r": "rest", "t": "task"}[c]) for k, c in enumerate(order)]
    test, _ = outcome(tmp_path, resting() + rhythm(), markers)
    assert test.auc is None and "It needs 3 of each" in test.message


def test_a_review_is_obeyed(tmp_path):
    session = write_session(tmp_path / "s", resting() + rhythm())
    spans = [BadSpan(0.0, np.inf, ("O1",)), BadSpan(24.0, 6.0)]
    store_marks(open_recording(session), marks_path(session), spans)
    assert calibrate(session, tmp_path / "m.rtmodel").clean_seconds == (54, 48)
    assert "O1" not in read_bundle(tmp_path / "m.rtmodel").manifest.graph.names


def test_ratings_of_several_visits_are_labels(tmp_path):
    visits = []
    for k in range(10):
        samples = (resting(k) + rhythm(k % 2, seed=k))[: 16 * 128]
        markers = [(0, PHASE + "rest"), (15, rating_marker("sleepiness", 3 + 5 * (k % 2)))]
        visits.append(write_session(tmp_path / str(k), samples, markers))
    out = tmp_path / "m.rtmodel"
    assert "5 of each over several" in calibrate(visits[:8], out, label="sleepiness>=7").message
    with pytest.raises(UserError, match="same signal"):
        calibrate([*visits, visits[0]], out, label="sleepiness>=7")
    test = calibrate(visits, out, label="sleepiness>=7")
    assert test.passed and test.conditions == ("sleepiness < 7", "sleepiness >= 7")


def test_a_session_that_is_still_recording_gives_the_same_model_whatever_follows(own, tmp_path):
    samples = resting() + rhythm()
    longer, markers = np.vstack((samples, resting(1))), [*PHASES, (130, PHASE + "rest")]
    recorder = write_session(tmp_path / "s", longer, markers, close=False, **HEADSET)
    bundle, _ = fit_session(tmp_path / "s", len(samples), Between("rest", "task"), "load", "P1")
    recorder.close()
    assert bundle.graph == read_bundle(own).graph


def test_an_unknown_name_is_refused_with_the_known_ones(own, tmp_path):
    with pytest.raises(UserError, match=r"called sums\. Choose from: rest; task"):
        calibrate(own.parent / "s", tmp_path / "m.rtmodel", between="rest,sums")


def test_the_command_needs_no_torch_and_exits_with_2_where_it_fails(tmp_path):
    for code, samples in ((0, resting() + rhythm()), (2, resting())):
        file, out = tmp_path / f"{code}.edf", tmp_path / f"{code}.rtmodel"
        write_edf(file, samples, SITES, SFREQ, annotations=TURNS)
        options = ["--between=rest,task", "--target=load", "--participant=P1", f"--out={out}"]
        command = [sys.executable, "-c", CORE_ONLY, "calibrate", file, *options, "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        assert json.loads(done.stdout)["passed"] == out.exists() == (code == 0)
