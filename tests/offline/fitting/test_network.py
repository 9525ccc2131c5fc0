"""Each system finds a planted effect in people whom it has not seen, and nothing in noise."""

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from rtscreen.bundle.manifest import Target
from rtscreen.errors import UserError
from rtscreen.features.scalp import ScalpMaps
from rtscreen_offline.api.simulate import simulate
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.fitting import recordings as held
from rtscreen_offline.fitting.network import fit
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.fitting.recordings import window_labels
from rtscreen_offline.fitting.smote import oversampled
from rtscreen_offline.recipes.recipe import load_recipe


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    return [simulate(tmp_path_factory.mktemp("sim"), people=8, shuffle=s) for s in (False, True)]


def prepared(cohort, name, epochs, **fitting):
    """On a state, whose trials give 8 people enough labels; the first half trains."""
    recipe = load_recipe(name, epochs)
    fitting = replace(recipe.fitting, **fitting)
    recipe = replace(recipe, targets=(Target("arousal", "state"),), fitting=fitting)
    if name == "anxiety-small":
        recipe = replace(recipe, features=ScalpMaps(("beta",), 32))
    dataset = prepare(load_cohort(cohort, ("arousal",)), recipe)
    assert dataset.cohort.simulated
    return recipe, dataset.recordings[:48], dataset.recordings[48:]


@pytest.mark.parametrize(
    ("name", "epochs", "fitting"),
    [
        ("anxiety-small", 3, {"batch": 16}),
        ("emotion", 3, {}),
        ("emotion-scm", 2, {}),
        ("fatigue", 15, {"batch": 16}),
    ],
)
def test_a_planted_effect_is_found_and_shuffled_labels_stay_at_chance(
    cohorts, name, epochs, fitting
):
    aucs, spreads = [], []
    for cohort in cohorts:
        recipe, train, test = prepared(cohort, name, epochs, **fitting)
        scores = predict(fit(recipe, train, (), 0).network, test).settled
        aucs.append(roc_auc_score(window_labels(test), scores))
        spreads.append(np.ptp(scores))
    assert aucs[0] > 0.85
    assert spreads[0] > 0.2
    assert 0.25 < aucs[1] < 0.75  # three standard errors, of 48 trials


def test_smote_evens_the_classes_with_windows_between_the_rare_ones(cohorts):
    _, train, _ = prepared(cohorts[0], "fatigue", 1)
    common, rare = (
        [recording for recording in train if recording.entry.labels == (c,)] for c in (0, 1)
    )
    *real, made = oversampled(common + rare[:2], 0)
    assert (len(real), len(made), made.entry.labels) == (26, 22, (1,))
    one, other = (recording.rows[0] for recording in real[-2:])
    shares = (made.rows - one) @ (other - one) / np.sum((other - one) ** 2)
    assert 0 <= shares.min() < shares.max() <= 1
    np.testing.assert_allclose(made.rows, one + shares[:, None] * (other - one), atol=1e-3)


def test_it_stops_when_the_validation_loss_does_and_keeps_the_best_epoch(cohorts):
    recipe, train, validation = prepared(cohorts[1], "fatigue", 50)
    calls = []
    fitted = fit(recipe, train, validation, 0, on_epoch=lambda: calls.append(1))
    assert len(calls) == len(fitted.losses) == fitted.epoch + 5 < 50
    assert fitted.validation_losses[fitted.epoch - 1] <= min(fitted.validation_losses) + 0.001
    again = fit(load_recipe(recipe, fitted.epoch), train, (), 0).network
    np.testing.assert_array_equal(*(predict(n, validation)[0] for n in (again, fitted.network)))


def test_a_cohort_too_large_for_memory_trains_alike_from_disk(cohorts, monkeypatch):
    recipe, train, _ = prepared(cohorts[0], "emotion", 1)
    in_memory = fit(recipe, train[:12], (), 0).losses
    monkeypatch.setattr(held, "HELD_BYTES", 0)
    assert fit(recipe, train[:12], (), 0).losses == in_memory


def test_simulate_overwrites_nothing(cohorts):
    with pytest.raises(UserError, match="exists already"):
        simulate(cohorts[0].parent)


def test_a_fit_that_stops_early_follows_the_whole_cosine_schedule(cohorts):
    recipe, train, validation = prepared(cohorts[1], "fatigue", 12, schedule="cosine", patience=3)
    fold = fit(recipe, train, validation, 0)
    stopped = fit(recipe, train, (), 0, stop_after=3)
    assert (stopped.epoch, stopped.losses) == (3, fold.losses[:3])
    assert fit(load_recipe(recipe, 3), train, (), 0).losses != stopped.losses
