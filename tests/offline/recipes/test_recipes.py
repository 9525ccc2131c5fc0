"""What every recipe must do: build, chunk alike, export, compile, and score live as it trained."""

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import rtscreen
from rtscreen.bundle.archive import read_bundle
from rtscreen.engines.choice import Flavour
from rtscreen.engines.tensorrt.build import build_plan
from rtscreen.errors import UserError
from rtscreen.events import Settled, Window
from rtscreen.layout.chunk import join
from rtscreen.stages.graph import Graph
from rtscreen.stages.timeline import Timeline
from rtscreen_offline import train
from rtscreen_offline.bundling.pack import input_shapes, unpack
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.recipes.recipe import load_recipe, named_recipes
from tests.support.cohorts import planted_cohort
from tests.support.processes import started, unique
from tests.support.signals import (
    CAP,
    assert_same_results,
    eeg,
    of,
    plain_layout,
    stamped,
    write_xdf,
)
from tests.support.systems import bundled, untrained

RECIPES = {name: load_recipe(name) for name in named_recipes()}
NETWORKS = {name: recipe for name, recipe in RECIPES.items() if recipe.network.uses_torch}
GRAPHS = {msgspec.json.encode(recipe.graph): name for name, recipe in RECIPES.items()}
# One recipe of each network, all of which a 19-electrode cap can serve.
SERVED = {
    "depression": RECIPES["depression"],
    "anxiety-small": RECIPES["anxiety-small"],
    "emotion-19": RECIPES["emotion-19"],
    "emotion-scm": replace(RECIPES["emotion-scm"], graph=RECIPES["emotion-19"].graph),
    "fatigue-components": RECIPES["fatigue-components"],
}


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    made = {n: bundled(untrained(r), r, folder) for n, r in SERVED.items() if n != "depression"}
    cohort = planted_cohort(folder, seconds=12, names=CAP)
    made["covariance"] = folder / "covariance.rtmodel"
    train(cohort, "covariance", made["covariance"])
    return {"depression": "depression", **made}


def test_every_named_recipes_network_is_among_those_served_here():
    assert {type(r.network) for r in NETWORKS.values()} == {
        type(r.network) for r in SERVED.values()
    }


@pytest.mark.parametrize("name", NETWORKS)
def test_a_recipes_network_takes_its_features_and_scores_each_target(name):
    recipe = RECIPES[name]
    shapes = input_shapes(recipe)
    with torch.device("meta"):
        network = recipe.network.build(shapes, len(recipe.targets)).eval()
        inputs = {key: torch.empty(network.context, *shape) for key, shape in shapes.items()}
        tokens = network.encode(network.scale(inputs))[None]
        logits = network.decide(tokens, torch.ones(1, network.context))
    assert logits.windows.shape == (1, network.context, len(recipe.targets), 2)


def _cuts(name, chunk, edges=()):
    graph = RECIPES[name].graph
    layout, edges = plain_layout(graph.names, 250.0), [0, *sorted(edges), len(chunk.stamps)]
    built, runs = Graph(graph, layout), Timeline(layout).runs(map(chunk.part, edges, edges[1:]))
    return [cut for run in runs for cut in built.push(run)]


def _assert_same(found, expected):
    bare = {"signal": None, "raw": None}
    assert [c._replace(**bare) for c in found] == [c._replace(**bare) for c in expected]
    assert all(np.array_equal(a.raw, b.raw) for a, b in zip(found, expected, strict=True))
    np.testing.assert_allclose([c.signal for c in found], [c.signal for c in expected], atol=1e-6)


@pytest.mark.parametrize("name", GRAPHS.values())
def test_no_chunking_and_no_later_sample_changes_a_window(name):
    whole = stamped(eeg(64, RECIPES[name].graph.names, 250.0, blinks=True), 250.0)
    chunk = join([whole.part(0, 5300), whole.part(5500, None)])
    expected = _cuts(name, chunk)
    assert sum(cut.reason is None for cut in expected) >= 2

    @settings(max_examples=3)
    @given(st.lists(st.integers(0, 15_800), min_size=20, max_size=60), st.integers(0, 15_000))
    def check(edges, singly):
        _assert_same(_cuts(name, chunk, [*edges, *range(singly, singly + 100)]), expected)

    check()
    chunk.samples[13_000:] *= 3
    before = [cut for cut in expected if cut.last < 13_000]
    _assert_same(_cuts(name, chunk)[: len(before)], before)


@pytest.mark.parametrize("name", SERVED)
def test_the_bedside_scores_blinks_and_gaps_as_training_does(name, bundles, tmp_path):
    whole = stamped(eeg(80, CAP, blinks=True))
    file = write_xdf(tmp_path / "a.xdf", join([whole.part(0, 8000), whole.part(8100, None)]), CAP)
    recipe, network = unpack(read_bundle(bundles[name]))
    expected = predict(network, [Cache(recipe).recording(Entry(file, "x", (0,)))]).settled
    blocks = of(Settled, list(rtscreen.screen(file, bundles[name])))
    found = np.hstack([list(block.scores.values()) for block in blocks]).T
    assert expected.std(axis=0).min() > 1e-3, "the scores are too alike to tell anything"
    np.testing.assert_allclose(found, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("name", [*SERVED, "covariance"])
def test_the_exported_graph_compiles_for_tensorrt(name, precision, bundles):
    pytest.importorskip("tensorrt_rtx")
    graph = read_bundle(bundles[name]).graph
    assert len(build_plan(graph, Flavour("tensorrt-rtx", precision))) > len(graph) / 10


def test_all_on_one_stream_of_real_eeg_score_as_the_file_and_the_session_do(
    bundles, data, tmp_path
):
    file, stream = data / "eegmat" / "Subject00_1.edf", unique()
    models = [rtscreen.load_model(bundle) for bundle in bundles.values()]
    with started("replay", file, "--name", stream, "--speed", 20) as replay:
        replay.stderr.readline()
        live = list(rtscreen.run(stream=stream, model=models, out=tmp_path / "session"))
    (projection,) = (tmp_path / "session").rglob("ica-*.npy")
    for source in (file, projection.parent):
        again = list(rtscreen.screen(source, models))
        for model in models:
            own = [[e for e in es if getattr(e, "model", 0) == model.name] for es in (live, again)]
            assert any(window.usable for window in of(Window, own[0]))
            assert_same_results(*own)


def test_a_zero_phase_recipe_is_never_exported(tmp_path):
    recipe = replace(RECIPES["fatigue"], zero_phase=True)
    with pytest.raises(UserError, match="backwards in time"):
        bundled(None, recipe, tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ('graph.electrodes = [["Fz"], ["Fz"]]', "each electrode once"),
        ('graph.stages = [{ kind = "ica" }, { kind = "common-average" }]', "the last"),
        ("graph.sfreq = 80.0", "high_hz < 40"),
        ("graph.accepts_counts = true", "need microvolts"),
        ('features.bands = ["theta", "alpha", "beta"]', "one, two or four bands"),
        ('network.kind = "custom-cnn"', 'arrangement = "scm"'),
    ],
)
def test_a_recipe_whose_parts_do_not_fit_is_refused(change, message, tmp_path):
    (file := tmp_path / "mine.toml").write_text(f'base = "emotion"\n{change}')
    with pytest.raises(UserError, match=message):
        recipe = load_recipe(file)
        recipe.network.build(input_shapes(recipe), 2)
