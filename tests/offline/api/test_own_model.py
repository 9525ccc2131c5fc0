"""A site's own model: its electrodes, its target, and any baseline as a bundle."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rtscreen
from rtscreen.bundle.archive import read_bundle, write_bundle
from rtscreen.bundle.card import card_lines
from rtscreen.bundle.manifest import Card, Target
from rtscreen.errors import UserError
from rtscreen.events import Summary, Window
from rtscreen_offline import train
from rtscreen_offline.api.options import Options
from rtscreen_offline.bundling.pack import input_shapes, pack
from rtscreen_offline.cohorts import _only
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.datasets.montage import fit_montage
from rtscreen_offline.fitting.model import fit, restore
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.cohorts import planted_cohort
from tests.support.processes import started
from tests.support.signals import CAP, eeg, of, write_edf

EPOC = ("AF3", "F7", "F3", "FC5", "T7", "P7", "O1", "O2", "P8", "T8", "FC6", "F4", "F8", "AF4")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Twenty people on an EPOC. One of them has a dead electrode, and one a noisy one."""
    folder = tmp_path_factory.mktemp("epoc")
    table = planted_cohort(folder, people=20, seconds=20, names=EPOC)
    for person, gain in ((0, 1e-4), (2, 40)):
        samples = eeg(20, EPOC, seed=person)
        samples[:, 4] *= gain
        write_edf(folder / f"p{person}.edf", samples, EPOC)
    return table


def live_scores(file, bundle, target):
    return [w.scores[target] for w in of(Window, list(rtscreen.screen(file, bundle))) if w.usable]


WITHOUT_TORCH = """
import sys, rtscreen, rtscreen_offline
rtscreen_offline.train(sys.argv[1], "covariance", sys.argv[2], target=["ours"])
list(rtscreen.screen(sys.argv[3], sys.argv[2]))
print("torch" in sys.modules)
"""


def test_covariance_needs_no_torch_and_a_bad_electrode_costs_nobody(cohort, tmp_path):
    out, dead = tmp_path / "ours.rtmodel", cohort.parent / "p0.edf"
    with started("-c", WITHOUT_TORCH, cohort, out, dead, command=(sys.executable,)) as process:
        printed, errors = process.communicate()
    assert printed.split() == ["False"], errors
    manifest = read_bundle(out).manifest
    assert (manifest.graph.names, manifest.card.people) == (EPOC, 20)
    assert manifest.card.results["participant"]["auc"] > 0.9
    assert not manifest.card.beside_covariance
    events = list(rtscreen.screen(dead, out, setup="cohort"))
    windows = [window for window in of(Window, events) if window.usable]
    assert len(windows) == of(Summary, events)[0].windows - 1
    assert all(window.channels == {"T7": "flat"} for window in windows)
    assert windows[-1].caveats == {}
    assert np.mean([window.scores["ours"] for window in windows]) < 0.5

    samples = eeg(20, EPOC)
    samples[:, :4] *= 1e-4
    assert not live_scores(write_edf(tmp_path / "four.edf", samples, EPOC), out, "ours")
    with pytest.raises(UserError, match="cannot be fine-tuned"):
        train(cohort, None, tmp_path / "tuned.rtmodel", start=out)


def test_eegnet_is_trained_by_its_name_and_shown_beside_covariance(cohort, tmp_path):
    (slow := tmp_path / "slow.toml").write_text('base = "covariance"\nfitting.learning_rate = 0.0')
    assert Options().recipe("EEGNet").network == Options(network="eegnet").recipe(slow).network
    out = tmp_path / "net.rtmodel"
    manifest = train(cohort, slow, out, network="eegnet", epochs=1, workers=1).manifest
    assert "The linear model wins" in dict(card_lines(manifest))["Covariance model"]
    assert live_scores(cohort.parent / "p1.edf", out, "label")
    assert "Recordings that could not be used: 2." in dict(card_lines(manifest))["Cautions"]
    with pytest.raises(UserError, match="as many targets"):
        train(cohort, None, tmp_path / "two.rtmodel", start=out, target=["a", "b"])


@pytest.mark.parametrize(
    ("recipe", "network"),
    [
        ("covariance", None),
        ("svm", None),
        ("anxiety", "forest"),
        ("emotion", "linear-svm"),
        ("eegnet", "logistic"),
    ],
)
def test_a_model_without_a_network_scores_live_as_it_did_in_training(
    recipe, network, cohort, tmp_path
):
    options = Options(network=network, target=["label"])
    (dataset,) = options.datasets(cohort, options.recipe(recipe))
    recipe, file = (
        dataset.recipe,
        cohort.parent / ("p0.edf" if recipe == "covariance" else "p1.edf"),
    )
    model = fit(recipe, dataset.recordings[2:], (), 0)
    out = tmp_path / "m.rtmodel"
    write_bundle(out, pack(model, recipe, Card("None.", 0, "none", {}), (), simulated=True))
    tested = [Cache(recipe).recording(Entry(file, "x", (0,)))]
    expected = model.predict(tested).settled
    assert expected.std() > 1e-4
    np.testing.assert_allclose(live_scores(file, out, "label"), expected[:, 0], atol=1e-4)
    restored = restore(recipe, input_shapes(recipe), model.weights())
    np.testing.assert_allclose(restored.predict(tested).settled, expected, atol=1e-4)


def entries_with(folder, *montages):
    files = (write_edf(folder / f"{n}.edf", eeg(1, m), m) for n, m in enumerate(montages))
    return [Entry(file, file.stem, (0,)) for file in files]


@pytest.mark.parametrize("name", ["anxiety-small", "emotion", "fatigue"])
def test_a_recipe_takes_the_cohorts_electrodes_and_says_so(name, tmp_path):
    recipe, (caution,) = fit_montage(load_recipe(name), entries_with(tmp_path, EPOC))
    assert recipe.graph.names == EPOC
    assert "AF3, F7" in caution
    assert input_shapes(recipe)


def test_electrodes_that_are_there_or_that_a_file_names_are_kept(tmp_path):
    entries, fatigue = entries_with(tmp_path, CAP), load_recipe("fatigue")
    assert fit_montage(fatigue, entries)[0].graph == fatigue.graph
    (file := tmp_path / "mine.toml").write_text('base = "fatigue"\ngraph.electrodes = [["AF3"]]')
    graph = fit_montage(load_recipe(file), entries)[0].graph
    assert graph.names == graph.stages[-1].eyes == ("AF3",)
    assert fit_montage(load_recipe("anxiety-14"), entries)[0].graph.names == EPOC


def test_a_file_that_lacks_one_electrode_costs_it_but_an_odd_file_does_not_cost_the_cap(tmp_path):
    covariance = load_recipe("covariance")
    recipe, (caution,) = fit_montage(covariance, entries_with(tmp_path, CAP, CAP, CAP[1:]))
    assert (recipe.graph.names, "lack Fp1" in caution) == (CAP[1:], True)
    assert fit_montage(covariance, entries_with(tmp_path, CAP, CAP, CAP[:3]))[0].graph.names == CAP


def test_target_replaces_the_recipes_and_picks_among_a_data_sets():
    assert Options(target=["Valence"]).recipe("emotion").targets == (Target("valence", "state"),)
    assert Options(target=["fatigue:state"]).recipe("fatigue").targets[0].kind == "state"
    assert Options(target=["epilepsy"]).recipe("emotion").protocol == "grouped"
    for wrong in (["a:mood"], [":state"], ["a", "A:state"]):
        with pytest.raises(UserError, match="--target"):
            Options(target=wrong).recipe("emotion")
    entry, targets = Entry(Path("a"), "A", (0, 1)), load_recipe("emotion").targets
    both = Cohort("deap", (entry,), targets=targets)
    one = _only(both, ("valence",))
    assert (one.entries, one.targets) == ((replace(entry, labels=(1,)),), targets[1:])
    with pytest.raises(UserError, match="can be: arousal, valence"):
        _only(both, ("fatigue",))


def test_a_card_counts_duplicates_once_and_doubts_a_confounded_winner(tmp_path):
    table = planted_cohort(tmp_path, people=20, seconds=20, names=EPOC)
    (tmp_path / "copy.edf").write_bytes((tmp_path / "p0.edf").read_bytes())
    header, *rows = [*table.read_text().splitlines(), "copy.edf,P0,0"]
    table.write_text("\n".join([f"{header},site", *(f"{row},ward{row[-1]}" for row in rows)]))
    (slow := tmp_path / "slow.toml").write_text('base = "covariance"\nfitting.learning_rate = 0.0')
    bundle = train(table, slow, tmp_path / "m.rtmodel", network="eegnet", epochs=1, workers=1)
    card = bundle.manifest.card
    assert [text for text in card.cautions if text.startswith("Recordings")] == [
        "Recordings left out as duplicates of others: 1."
    ]
    assert "may be seeing the confounds" in card.beside_covariance
