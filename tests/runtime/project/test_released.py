"""What users stored with the released version opens whole, and gives the scores that it gave."""

import hashlib
import json
import re
import shutil
import subprocess
import sys

import mne
import numpy as np
import pytest
from msgspec.structs import replace

import rtscreen
from rtscreen.bundle.archive import read_bundle, write_bundle
from rtscreen.events import Notice, Settled, Started, Summary, Window, decode, encode
from rtscreen.files import open_recording
from rtscreen.reporting.event_log import Record
from rtscreen.session.guided.plan import load_phases
from tests.support.signals import FRONTAL, assert_same_results, of, write_edf

BUNDLES = {"plain": "depression", "guided": "depression", "killed": "depression", "with-ica": "own"}
SESSIONS = [*BUNDLES, "record-only"]


@pytest.fixture(scope="module")
def released(data):
    if not (data / "released-1").is_dir():
        pytest.skip("RTSCREEN_DATA has no released-1")
    return data / "released-1"


@pytest.fixture(scope="module")
def bundles(released):
    return {file.stem: rtscreen.load_model(file) for file in released.glob("*.rtmodel")}


def holds(found, stored):
    """Whether nothing of the stored JSON was dropped or changed in reading it."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


def test_nothing_stored_is_left_untested(released):
    files = {"plan.toml", "own.toml", "python.md", "recording.edf", "recording.screened.jsonl"}
    expected = {*SESSIONS, *files, *(f"{name}.rtmodel" for name in BUNDLES.values())}
    assert {path.name for path in released.iterdir()} == expected


@pytest.mark.parametrize("name", SESSIONS)
def test_a_session_opens_whole(released, name):
    record = Record(released / name)
    stored = (released / name / "events.jsonl").read_text().splitlines()
    read = [json.loads(encode(event)) for event in record]
    assert holds(read, list(map(json.loads, stored)))
    (started,) = of(Started, record)
    recording = open_recording(released / name)
    assert (recording.layout.names, recording.layout.sfreq) == (started.channels, started.sfreq)
    assert sum(len(chunk.stamps) for chunk in recording.chunks()) == recording.contents.samples
    assert not recording.contents.notices


@pytest.mark.parametrize("name", ["plain", "guided", "with-ica"])
def test_a_session_gives_its_stored_scores(released, bundles, name):
    stored = list(Record(released / name))
    again = list(rtscreen.screen(released / name, bundles[BUNDLES[name]]))
    for events in (stored, again):  # by phase where there are phases: they are not pooled
        (summary,) = of(Summary, events)
        phases = summary.phases or {"": summary.targets}
        summary.targets = {(p, t): o for p, found in phases.items() for t, o in found.items()}
    assert_same_results(again, stored)


def test_a_killed_session_gives_the_scores_that_it_got_to(released, bundles):
    stored = list(Record(released / "killed"))
    again = list(rtscreen.screen(released / "killed", bundles["depression"]))
    for kind in (Window, Settled):
        pairs = list(zip(of(kind, again), of(kind, stored), strict=False))
        assert len(pairs) == len(of(kind, stored)) > 0
        for now, then in pairs:
            np.testing.assert_allclose([*now.scores.values()], [*then.scores.values()], atol=1e-4)


def test_a_recording_gives_its_stored_scores_and_verdict(released, bundles):
    stored = list(map(decode, (released / "recording.screened.jsonl").read_text().splitlines()))
    file = released / "recording.edf"
    again = list(rtscreen.screen(file, bundles["depression"], setup="mumtaz2016"))
    assert_same_results(again, stored)
    assert {events[-1].targets["depression"].verdict for events in (again, stored)} == {"positive"}


@pytest.mark.parametrize("name", SESSIONS)
def test_a_report_shows_the_score_only_where_there_was_a_verdict(released, bundles, tmp_path, name):
    folder = shutil.copytree(released / name, tmp_path / name)
    page = rtscreen.report(folder, model=bundles.get(BUNDLES.get(name))).read_text()
    assert next(iter(Record(folder))).participant in page
    shown = [bool(re.search(words, page)) for words in (r"score \d", "over time", "PPV:")]
    assert shown == [name == "plain"] * 3
    for file in ("raw.xdf", "events.jsonl"):
        assert (folder / file).read_bytes().startswith((released / name / file).read_bytes())


@pytest.mark.parametrize("name", ["plain", "killed"])
def test_screening_tells_that_the_shipped_model_is_another_now(released, bundles, name):
    for model, told in (("depression", True), (bundles["depression"], False)):
        codes = [notice.code for notice in of(Notice, rtscreen.screen(released / name, model))]
        assert ("another-bundle" in codes) == told


def test_a_killed_session_is_reported_as_stored_until_its_bundle_is_given(
    released, bundles, tmp_path
):
    folder = shutil.copytree(released / "killed", tmp_path / "killed")
    stored = (folder / "events.jsonl").read_bytes()
    mean = np.mean([event.scores["depression"] for event in of(Settled, Record(folder))])
    page = rtscreen.report(folder, show_unvalidated=True).read_text()
    for words in ("not at hand", "17 of 18 windows", f"UNVALIDATED score {mean:.2f}", "over time"):
        assert words in page
    assert not re.search(r"score \d|over time", rtscreen.report(folder).read_text())
    assert (folder / "events.jsonl").read_bytes() == stored
    assert "not at hand" not in rtscreen.report(folder, model=bundles["depression"]).read_text()
    assert len(of(Summary, Record(folder))) == 1


def test_the_released_model_turns_away_another_amplifier(data, bundles, tmp_path):
    raw = mne.io.read_raw(data / "eegmat" / "Subject02_1.edf", preload=True, verbose="error")
    samples = raw.resample(256, verbose="error").get_data([f"EEG {n}" for n in FRONTAL]).T * 1e6
    file = write_edf(tmp_path / "a.edf", samples, [f"EEG {name}-LE" for name in FRONTAL])
    *_, summary = rtscreen.screen(file, bundles["depression"], setup="mumtaz2016")
    assert summary.targets["depression"].caveat == "signal unlike the set-up's"


def test_a_bundle_whose_checks_cannot_be_completed_says_so(released, tmp_path):
    def told(name, **changes):
        write_bundle(tmp_path / name, bundle._replace(manifest=replace(manifest, **changes)))
        options = {"setup": "mumtaz2016", "participant": "P11"}
        events = rtscreen.screen(released / "recording.edf", tmp_path / name, **options)
        return " ".join(n.message for n in of(Notice, events) if n.code == "older bundle")

    manifest = (bundle := read_bundle(released / "depression.rtmodel")).manifest
    assert not told("same.rtmodel")
    site = replace(manifest.setups[0], signal_ranges={"peak": (-2.0, 1.0)})
    assert "rtscreen validate" in told("site.rtmodel", setups=(site,))
    key = hashlib.pbkdf2_hmac("sha256", b"p11", b"salt", 50_000).hex()
    assert "P1-1 from P11" in told("own.rtmodel", person=f"salt:{key}")


def test_the_plan_loads(released):
    phases = load_phases(released / "plan.toml", "P017")
    assert [(p.name, p.seconds, p.scored) for p in phases] == [
        ("eyes closed", 70, True),
        ("break", 6, False),
        ("eyes open", 20, True),
    ]


def test_the_recipe_is_that_of_its_bundle(released, bundles):
    recipe = pytest.importorskip("rtscreen_offline.recipes.recipe").load_recipe(
        released / "own.toml"
    )
    manifest = bundles["own"].manifest
    assert (recipe.features, recipe.graph.seconds) == (manifest.features, manifest.graph.seconds)
    assert ([t.name for t in recipe.targets], recipe.fitting.epochs) == (["arousal"], 2)


def test_its_python_examples_run(released, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (released / "python.md").read_text("utf-8"), re.S)
    command = [sys.executable, "-c", "\n".join(blocks)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)
    assert result.returncode == 0, result.stderr
    assert "unvalidated" in result.stdout
    assert result.stdout.rstrip().endswith("report.html")
