"""Nothing that is fitted has seen the test fold."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from rtscreen_offline import evaluate
from rtscreen_offline.api.options import Options
from rtscreen_offline.crossval.fold_jobs import FoldJob
from rtscreen_offline.crossval.protocols import grouped
from rtscreen_offline.fitting import classical
from rtscreen_offline.recipes.grid import changed
from tests.support.cached import quick, vector_take
from tests.support.cohorts import planted_cohort
from tests.support.signals import eeg, write_edf


def corrupted(recordings, folder):
    """With other features and the other label."""
    made = []
    for recording in recordings:
        size = recording.read(0, len(recording)).nbytes // 4
        noise = np.random.default_rng(0).normal(50, 100, size).astype(np.float32)
        noise.tofile(path := folder / f"corrupt-{recording.key}")
        entry = replace(recording.entry, labels=(1 - recording.entry.labels[0],))
        made.append(replace(recording, entry=entry, path=path))
    return tuple(made)


def assert_blind(job, fitted, folder):
    """And, to show that `fitted` would notice, that the other two parts do change it."""
    clean = fitted(job)
    for part in ("test", "validation", "train"):
        fold = job.fold._replace(**{part: corrupted(getattr(job.fold, part), folder)})
        assert (fitted(replace(job, fold=fold)) == clean) == (part == "test")


def all_but_the_scores(job):
    """The weights with their scalers, the kept epoch, the loss curves and the grid's choice."""
    return job()[1:]


@pytest.fixture
def unbalanced(tmp_path):
    rng, labels = np.random.default_rng(0), [0] * 10 + [1] * 5
    rows = [rng.normal(label / 4, 1, (6, 520)) for label in labels]
    recordings = [vector_take(tmp_path, f"P{p}", y, rows[p]) for p, y in enumerate(labels)]
    return grouped(recordings, 0)[0]


def test_scaling_and_early_stopping_see_no_test_data(tmp_path):
    recipe = quick(epochs=3, keep="best", patience=1)
    (dataset,) = Options().datasets(planted_cohort(tmp_path, seconds=12), recipe)
    job = FoldJob(recipe, grouped(dataset.recordings, 0)[0], 0, keep_weights=True)
    assert_blind(job, all_but_the_scores, tmp_path)


def test_smote_and_the_grid_search_see_no_test_data(unbalanced, tmp_path):
    grid = ({"fitting.learning_rate": 0.0}, {"fitting.learning_rate": 1e-3})
    job = FoldJob(quick("fatigue"), unbalanced, 0, grid=grid, keep_weights=True)
    assert job.recipe.fitting.balance == "smote"
    assert_blind(job, all_but_the_scores, tmp_path)
    assert job().chosen == 1  # a rate of 0 learns nothing


def test_pca_and_a_classical_model_see_no_test_data(unbalanced, tmp_path, monkeypatch):
    models, fit = [], classical.fit_classical
    monkeypatch.setattr(classical, "fit_classical", lambda *a: models.append(fit(*a)) or models[-1])

    def fitted(job):
        job()
        return pickle.dumps(models[-1])

    recipe = changed(quick("fatigue"), {"network": {"kind": "classical", "name": "logistic"}})
    assert_blind(FoldJob(recipe, unbalanced, 0), fitted, tmp_path)
    assert "pca" in models[-1].models[0].named_steps


def test_where_only_identity_predicts_the_label_only_the_segment_split_is_fooled(tmp_path):
    rng, rows = np.random.default_rng(0), ["file,participant,label"]
    for person in range(40):
        samples = eeg(50, seed=person)
        time = np.arange(len(samples))[:, None] / 256
        for _ in range(3):  # rhythms of their own, which say nothing of the label
            samples += rng.uniform(5, 15, 3) * np.sin(2 * np.pi * rng.uniform(2, 40) * time)
        write_edf(tmp_path / f"{person}.edf", samples)
        rows.append(f"{person}.edf,P{person},{person % 2}")
    (cohort := tmp_path / "cohort.csv").write_text("\n".join(rows))
    recipe = quick("depression", 6, learning_rate=3e-3, keep="last", batch=16)
    recipe = changed(recipe, {"network.without": "tfme", "network.standardise": True})
    metrics = evaluate(cohort, recipe, protocol="segments", workers=1).metrics()
    assert metrics["optimistic"]
    assert metrics["window"]["accuracy"] > 0.85
    low, high = metrics["grouped"]["window"]["intervals"]["auc"]
    assert low < 0.5 < high
    assert metrics["grouped"]["window"]["accuracy"] < 0.65
