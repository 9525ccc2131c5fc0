import csv
import json

import numpy as np
import pytest

import rtscreen
import rtscreen_offline
from rtscreen.bundle.archive import read_bundle
from rtscreen.errors import UserError
from rtscreen.events import Settled, Window
from rtscreen.layout.chunk import join
from rtscreen_offline.bundling.pack import unpack
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.cohorts import planted_cohort
from tests.support.processes import cli
from tests.support.signals import eeg, of, stamped, write_xdf


def assert_torch_agrees(file, bundle):
    recipe, network = unpack(read_bundle(bundle))
    scores = predict(network, [Cache(recipe).recording(Entry(file, "x", (0,)))])
    events = list(rtscreen.screen(file, bundle))
    provisional = [w.scores["depression"] for w in of(Window, events) if w.usable]
    settled = np.hstack([block.scores["depression"] for block in of(Settled, events)])
    np.testing.assert_allclose(scores.provisional[:, 0], provisional, atol=1e-4, rtol=0)
    np.testing.assert_allclose(scores.settled[:, 0], settled, atol=1e-4, rtol=0)


def test_torch_scores_a_real_recording_as_the_bedside_does(data):
    assert_torch_agrees(data / "mumtaz2016" / "MDD S1 EC.edf", "depression")


def test_torch_scores_blinks_and_gaps_as_the_bedside_does(tmp_path):
    whole = stamped(eeg(70, blinks=True))
    file = write_xdf(tmp_path / "a.xdf", join([whole.part(0, 8000), whole.part(8100, None)]))
    assert_torch_agrees(file, "depression")


def test_evaluate_finds_a_planted_effect_and_tests_each_person_once(tmp_path):
    out = tmp_path / "out"
    arguments = ("--recipe", "depression-robust", "--out", out, "--epochs", 8)
    result = cli("evaluate", planted_cohort(tmp_path), *arguments)
    assert result.returncode == 0, result.stderr
    metrics = json.loads((out / "metrics.json").read_text())
    assert metrics["participant"]["auc"] > 0.9
    rows = list(csv.DictReader((out / "predictions.csv").read_text().splitlines()))
    assert len({(row["participant"], row["fold"]) for row in rows}) == 10
    right = [(float(row["score"]) >= 0.5) == int(row["label"]) for row in rows]
    assert metrics["window"]["accuracy"] == pytest.approx(np.mean(right))


def test_train_writes_a_bundle_that_the_bedside_runs(tmp_path):
    out = tmp_path / "ours.rtmodel"
    bundle = rtscreen_offline.train(planted_cohort(tmp_path), "depression", out, epochs=2)
    assert bundle.manifest.setups == (), "five people of a class earn no verdicts"
    assert any("10 people" in caution for caution in bundle.manifest.card.cautions)
    assert_torch_agrees(tmp_path / "p0.edf", out)
    with pytest.raises(UserError, match="exists already"):
        rtscreen_offline.train(tmp_path / "cohort.csv", "depression", out)


def test_evaluate_reuses_the_folds_of_train(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_CACHE", str(tmp_path / "cache"))
    cohort, options = planted_cohort(tmp_path), {"epochs": 1, "workers": 1}

    def folds():
        return {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.scores")}

    rtscreen_offline.train(cohort, "depression", tmp_path / "ours.rtmodel", **options)
    trained = folds()
    rtscreen_offline.evaluate(cohort, "depression", **options)
    assert len(trained) == 10  # five of them are the covariance model's
    assert folds() == trained


def test_a_recipe_file_changes_a_named_one(tmp_path):
    (file := tmp_path / "mine.toml").write_text('base = "depression"\n[graph]\nseconds = 3.0')
    recipe = load_recipe(file)
    assert (recipe.name, recipe.graph.seconds, recipe.graph.sfreq) == ("mine", 3.0, 250.0)
    file.write_text('base = "depression"\n[fitting]\nepoks = 3')
    with pytest.raises(UserError, match="epoks"):
        load_recipe(file)
