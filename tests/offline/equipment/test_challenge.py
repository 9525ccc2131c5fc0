"""The challenge, and the set-ups that it refuses."""

import json
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from scipy import signal

import rtscreen
import rtscreen_offline
from rtscreen.bundle.card import card_lines, setup_metrics
from rtscreen.bundle.metrics import Challenge, Move
from rtscreen.events import Settled
from rtscreen.layout.chunk import Chunk
from rtscreen.scoring.model import load_model
from rtscreen_offline.api.options import Options
from rtscreen_offline.audit.confounds import Audit, ConfoundTest
from rtscreen_offline.bundling.engine_scores import settled_scores
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.equipment.changes import Raw, changes
from rtscreen_offline.equipment.excerpts import Excerpts
from rtscreen_offline.equipment.followed import followed_confounds
from tests.support.signals import FRONTAL, eeg, of, write_edf, write_xdf

SFREQ = 200.0
LINEAR = """
base = "covariance"
graph.stages = [{{ kind = "band-pass", low_hz = {}, high_hz = {} }}]
features.bands_hz = {}
"""


def filtered(samples, order, edges, kind):
    return signal.sosfilt(signal.butter(order, edges, kind, fs=SFREQ, output="sos"), samples, 0)


def planted(folder, first, *, effect):
    """The cases pass through another filter. With `effect`, they also have more beta."""
    rows = ["file,participant,label"]
    for person in range(first, first + 20):
        samples = eeg(20, sfreq=SFREQ, seed=person)
        if label := person % 2:
            beta = filtered(eeg(20, sfreq=SFREQ, seed=person + 999), 4, (15, 22), "band")
            samples = filtered(samples - samples[0] + 3 * effect * beta, 8, 33, "low")
        write_edf(folder / f"{person}.edf", samples, FRONTAL, SFREQ)
        rows.append(f"{person}.edf,P{person},{label}")
    (table := folder / f"from-{first}.csv").write_text("\n".join(rows))
    return table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    (folder / "wide.toml").write_text(LINEAR.format(1, 45, [[8, 13], [13, 30], [30, 45]]))
    (folder / "narrow.toml").write_text(LINEAR.format(6, 24, [[8, 13], [13, 22]]))
    return folder


@pytest.fixture(scope="module")
def filter_only(folder):
    return planted(folder, 0, effect=False)


@pytest.fixture(scope="module")
def filter_and_effect(folder):
    return planted(folder, 100, effect=True)


@pytest.fixture(scope="module")
def follower(folder, filter_only):
    return rtscreen_offline.train(filter_only, folder / "wide.toml", folder / "wide.rtmodel")


@pytest.fixture(scope="module")
def steady(folder, filter_and_effect):
    return rtscreen_offline.train(
        filter_and_effect, folder / "narrow.toml", folder / "narrow.rtmodel"
    )


def test_a_model_of_the_filter_passes_no_setup_however_accurate(follower):
    card = follower.manifest.card
    assert setup_metrics(card)["label"].auc > 0.95
    assert not follower.manifest.setups
    (refusal,) = (caution for caution in card.cautions if caution.startswith("No verdicts"))
    assert "roll-off above 30 Hz" in refusal
    assert "a band-pass that ends lower" in refusal
    assert "Hz" in dict(card_lines(follower.manifest))["Equipment"]


def test_a_model_that_ignores_the_filter_passes_on_a_real_effect(steady):
    assert any("roll-off above 30 Hz alone" in line for line in steady.manifest.card.cautions)
    assert [list(setup.calibrations) for setup in steady.manifest.setups] == [["label"]]


def test_validate_tells_the_two_apart_without_torch(folder, follower, steady):
    script = """
import sys
class NoTorch:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in ("torch", "statsmodels"):
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, NoTorch())
from rtscreen.cli import app
from rtscreen import UserError
app(["challenge", sys.argv[1], "--json", "--participant", "P200"], standalone_mode=False)
assert not {"sklearn", "matplotlib"} & sys.modules.keys()
for model in ("depression", "narrow.rtmodel", "wide.rtmodel"):
    arguments = ["--model", model, "--setup", "new", "--out", "new-" + model, "--json"]
    try:
        app(["validate", sys.argv[1], *arguments], standalone_mode=False)
    except UserError as error:
        print(model, error, file=sys.stderr)
"""
    command = [sys.executable, "-c", script, planted(folder, 200, effect=True)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    moved, shipped, narrow, wide = map(json.loads, done.stdout.splitlines())
    assert moved["targets"]["depression"]["people"] == 1
    assert shipped["targets"]["depression"]["challenge"]["people"] == 20
    assert (narrow["earned"], wide["earned"]) == (True, False)
    assert wide["targets"]["label"]["auc"] > 0.95
    assert "the model follows that" in done.stderr.partition("wide.rtmodel")[2]
    assert not (folder / "new-wide.rtmodel").exists()
    assert "low-pass at 30 Hz" in (folder / "new-wide-report.html").read_text()


def test_evaluate_carries_it_and_a_later_command_keeps_it(folder, filter_only, tmp_path):
    evaluation = rtscreen_offline.evaluate(filter_only, folder / "wide.toml", tmp_path)
    result = evaluation.challenge["label"]
    assert (result.people, result.seconds, result.left_out) == (20, 16, [])
    moves = {move.change: move for move in result.moves}
    assert moves["steep 1.3-33 Hz filter"].flips == 10  # every control becomes a case
    assert moves["mains at 60 Hz"].mean_absolute < 0.02
    rtscreen_offline.compare(
        filter_only, folder / "wide.toml", tmp_path, against=["logistic"], workers=1
    )
    stored = json.loads((tmp_path / "metrics.json").read_text())["challenge"]
    assert stored == msgspec.to_builtins(evaluation.challenge)
    assert "Changes of equipment" in (tmp_path / "report.html").read_text()


def test_validate_refuses_a_target_that_the_model_lacks(filter_only, tmp_path):
    with pytest.raises(rtscreen.UserError, match="depression:trait"):
        rtscreen_offline.validate(filter_only, "depression", "s", tmp_path / "m", target=["mood"])


def test_what_a_rate_cannot_hold_is_left_out_and_a_result_repeats(tmp_path, monkeypatch):
    write_edf(tmp_path / "a.edf", eeg(10, sfreq=110.0), FRONTAL, 110.0)
    (tmp_path / "cohort.csv").write_text("file,participant\na.edf,P1")
    first = rtscreen_offline.challenge(tmp_path).targets["depression"]
    assert (first.left_out, first.seconds) == (["low-pass at 70 Hz", "mains at 60 Hz"], 8)
    monkeypatch.setenv("RTSCREEN_CACHE", str(tmp_path / "another cache"))
    assert rtscreen_offline.challenge(tmp_path).targets["depression"] == first


def test_the_unchanged_excerpt_and_the_engines_scores_are_the_bedsides(tmp_path):
    samples = eeg(50)
    samples[256 * 19 : 256 * 19 + 40] += 900  # after a gap, and then an artefact
    stamps = np.arange(len(samples)) / 256
    file = write_xdf(tmp_path / "a.xdf", Chunk(samples, stamps + 3.3 * (stamps > 9)))
    (tmp_path / "cohort.csv").write_text("file,participant\na.xdf,P1")
    model, recipe = load_model(), Options().recipe("depression")
    manifest = model.manifest
    recipe = msgspec.structs.replace(recipe, graph=manifest.graph, features=manifest.features)
    (recording,) = prepare(load_cohort(tmp_path, ()), recipe).recordings
    scores = settled_scores(model, [recording], manifest.targets)[:, 0]
    live = [block.scores["depression"] for block in of(Settled, rtscreen.screen(file))]
    np.testing.assert_allclose(scores, np.hstack(live), atol=1e-4)
    (excerpt,) = Excerpts(recipe).of([recording])
    first = recording.info.starts.index(excerpt.recording.info.starts[0])
    assert excerpt.recording.info.starts[0] > 22
    again = settled_scores(model, [excerpt.recording], manifest.targets)[:8, 0]
    np.testing.assert_allclose(again, scores[first : first + 8], atol=0.01)


@pytest.mark.parametrize(
    ("name", "hz", "gain"),
    [
        ("high-pass at 0.1 Hz", 0.1, 0.707),
        ("high-pass at 2 Hz", 2, 0.707),
        ("low-pass at 70 Hz", 70, 0.707),
        ("low-pass at 30 Hz", 30, 0.707),
        ("steep 1.3-33 Hz filter", 1.3, 0.707),
        ("steep 1.3-33 Hz filter", 33, 0.707),
        ("gain 10% lower", 10, 0.9),
        ("another rate", 40, 1),
    ],
)
def test_each_change_has_the_gain_that_its_name_says(name, hz, gain):
    change = next(change for change in changes() if change.name == name)
    tone = np.sin(2 * np.pi * hz * np.arange(40 * 256)[None] / 256)
    changed = change.apply(Raw(tone, 256.0), np.random.default_rng(0))
    assert changed.signal.shape[1] == 40 * changed.sfreq
    late = changed.signal[0, changed.signal.shape[1] // 2 :]
    assert np.sqrt(2) * late.std() == pytest.approx(gain, abs=0.01)


@pytest.mark.parametrize(
    ("fact", "change", "size", "gap", "refused"),
    [
        ("mains power", "mains at 60 Hz", 0.06, 0.8, True),
        ("mains power", "mains at 60 Hz", 0.04, 0.8, False),
        ("mains power", "mains at 60 Hz", 0.01, 0.02, True),  # a model with a narrow range
        ("mains power", "low-pass at 30 Hz", 0.5, 0.8, False),
        ("roll-off below 2 Hz", "steep 1.3-33 Hz filter", 0.5, 0.8, False),
        ("narrow line below 8 Hz", "line at 4-7 Hz", 0.1, 0.8, True),
        ("sampling rate", "another rate", 0.1, 0.8, True),
    ],
)
def test_a_refusal_needs_the_fact_and_the_move_to_match(fact, change, size, gap, refused):
    audit = Audit(0, (ConfoundTest("t", fact, 20, 1, 20, 0, True),), ())
    moved = Challenge(20, 16, [Move(change, size, 0, size, 0, 20)], [])
    assert bool(list(followed_confounds("t", audit, moved, gap))) == refused
    assert not list(followed_confounds("another", audit, moved, gap))
