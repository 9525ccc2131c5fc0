import csv
import json

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from rtscreen.cli import app
from rtscreen.errors import UserError
from rtscreen_offline import ablate, compare, evaluate, explain
from rtscreen_offline.api.explain import shapley
from rtscreen_offline.api.variants import GRID_NETS, PICTURE_NETS, WAVEFORM_NETS, ablations, rivals
from rtscreen_offline.bundling.pack import input_shapes
from rtscreen_offline.fitting.batches import pad
from rtscreen_offline.fitting.cost import cost
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.cached import quick
from tests.support.cohorts import planted_cohort
from tests.support.signals import eeg

OWN = """
import torch

class Net(torch.nn.Sequential):
    def __init__(self, n_chans, n_times):
        super().__init__(torch.nn.Flatten(), torch.nn.Linear(n_chans * n_times, 1))
"""


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return planted_cohort(tmp_path_factory.mktemp("cohort"), seconds=16)


def run(command, cohort, out, *more):
    words = (command, cohort, "--recipe", "depression-robust", "--out", out, "--workers", 1, *more)
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def folds_by_model(file):
    found = {}
    for row in csv.DictReader(file.read_text().splitlines()):
        found.setdefault(row["model"], set()).add((row["participant"], row["fold"]))
    return found


def test_each_command_adds_to_one_report_on_identical_folds(cohort, tmp_path):
    (own := tmp_path / "own_network.py").write_text(OWN)
    against = ("--against", "SVM,linear-svm,logistic,forest", "--against", f"{own}:Net")
    assert "logistic" in run("compare", cohort, tmp_path, "--epochs", 1, *against)
    run("ablate", cohort, tmp_path, "--epochs", 1, "--vary", "graph.seconds=4", "--vary", "filter")
    assert "Fp1" in run("explain", cohort, tmp_path, "--epochs", 1, "--windows", 1)

    folds = folds_by_model(tmp_path / "comparison-predictions.csv")
    folds |= folds_by_model(tmp_path / "ablation-predictions.csv")
    assert len(folds) == 8
    assert all(own == folds["depression-robust"] for own in folds.values())
    found = json.loads((tmp_path / "comparison.json").read_text())
    models = found["targets"]["depression"]["models"]
    for name in ("svm", "linear-svm", "logistic", "forest"):
        assert models[name]["participant"]["auc"] > 0.9
        test = models[name]["window"]["against_reference"]["auc"]
        gap = models[name]["window"]["auc"] - models["depression-robust"]["window"]["auc"]
        assert test["difference"] == pytest.approx(gap)
        assert test["p_permutation"] <= test["p_permutation_holm"] <= 5 * test["p_permutation"]
    assert found["costs"][f"{own}:Net"] | {"latency_ms": 0} == {
        "parameters": 1501,
        "flops": 3000,
        "latency_ms": 0,
    }
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in page for words in ("Cochran", "zero_phase=True", "ADTF"))

    evaluate(cohort, "depression-robust", tmp_path, epochs=2, workers=1)
    assert "Cochran" not in (tmp_path / "report.html").read_text("utf-8")  # of another evaluation


def test_a_changed_module_is_trained_again(tmp_path):
    (own := tmp_path / "changing_network.py").write_text(OWN)
    (variant,) = rivals(quick(), [f"{own}:Net"], None)
    before = variant.recipe.network.sources()
    own.write_text(OWN + "# changed")
    assert variant.recipe.network.sources() != before


def test_explain_finds_the_planted_electrode_and_band(cohort):
    explanation = explain(cohort, quick(epochs=8), windows=1, workers=1)
    found = explanation.metrics()["targets"]["depression"]
    assert np.argmax(found["mean_absolute"]) == 3  # Fp1, beta
    assert found["mean_by_label"][0][0][3] < 0 < found["mean_by_label"][1][0][3]
    assert np.shape(found["gate"]["by_label"]) == (2, 5)


def test_shapley_values_add_up_to_the_change_in_score():
    recipe = quick()
    torch.manual_seed(0)
    network = recipe.network.build(input_shapes(recipe), 1).eval()
    windows = eeg(8, sfreq=250.0).T.reshape(3, 4, 500).swapaxes(0, 1)
    features = recipe.features.build(recipe.graph.names, 250.0, 500)(windows)
    tokens = network.encode({name: torch.from_numpy(v) for name, v in features.items()})
    logits = network.decide(*pad(tokens, torch.arange(1, 5), torch.ones(4), 8)).windows
    scores = logits[:, -1, 0].softmax(-1)[:, 1].detach().numpy()
    values = shapley(network, recipe, windows[:2], windows[2:])
    np.testing.assert_allclose(values.sum(axis=(1, 2, 3)), scores[:2] - scores[2:], atol=1e-5)


@pytest.mark.parametrize(
    ("recipe", "name"),
    [
        *(("depression", name) for name in WAVEFORM_NETS),
        *(("emotion", name) for name in GRID_NETS),
        *(("anxiety-small", name) for name in PICTURE_NETS),
    ],
)
def test_every_baseline_scores_each_window_alone_and_can_learn(recipe, name):
    (variant,) = rivals(load_recipe(recipe), [name], None)
    shapes, targets = input_shapes(variant.recipe), len(variant.recipe.targets)
    network = variant.recipe.network.build(shapes, targets)
    inputs = {key: torch.randn(3, *shape) for key, shape in shapes.items()}

    def logits(count):
        tokens = network.encode(network.scale({k: v[:count] for k, v in inputs.items()}))
        return network.decide(tokens[:, None], torch.ones(count, 1)).windows

    assert logits(3).shape == (3, 1, targets, 2)
    logits(3).square().sum().backward()
    assert all(values.grad is not None for values in network.parameters())
    network.eval()
    torch.testing.assert_close(logits(3)[:1], logits(1), atol=1e-4, rtol=1e-3)
    papers = {"mobilenet-v2": 2.23e6, "convnext-tiny": 27.82e6, "shallow-cnn": 1.42e6}
    if name in papers:
        size = sum(values.numel() for values in network.parameters())
        assert size == pytest.approx(papers[name], rel=0.06)


@pytest.mark.parametrize(
    ("name", "count"), [("depression", 9), ("anxiety-small", 8), ("emotion-14", 10), ("fatigue", 7)]
)
def test_every_ablation_of_every_paper_can_be_built(name, count):
    recipe = load_recipe(name)
    variants = ablations(recipe, [], None)
    assert len(variants) == count
    whole = cost(recipe, input_shapes(recipe)).parameters
    for variant in variants[:3]:  # the paper's own, each of which takes something away
        assert cost(variant.recipe, input_shapes(variant.recipe)).parameters < whole


@pytest.mark.parametrize(
    ("command", "options", "words"),
    [
        (compare, {"against": ["xgboost"]}, "one of: svm"),
        (compare, {"against": ["no_such_module:Net"]}, "cannot be imported"),
        (compare, {"against": ["torch.nn:Linear"]}, "can be given"),
        (compare, {"against": ["svm", "svm"]}, "same name"),
        (compare, {"protocol": "segments"}, "optimistic"),
        (ablate, {"vary": ["bands"]}, "one of: parts, windows, filter"),
        (ablate, {"vary": ["seeds=2"]}, "must be the same"),
        (explain, {"windows": 0}, "--windows"),
    ],
)
def test_mistakes_are_named(cohort, command, options, words):
    with pytest.raises(UserError, match=words):
        command(cohort, "depression", **options)
