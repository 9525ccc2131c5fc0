"""The classical baselines, from scikit-learn, on a recipe's own features."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from rtscreen.errors import UserError
from rtscreen.values import Array
from rtscreen_models.settings import Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.model import History, Scores
from rtscreen_offline.fitting.recordings import Recordings, window_labels
from rtscreen_offline.fitting.smote import oversampled
from rtscreen_offline.recipes.recipe import Recipe

MAX_WINDOWS = 20_000  # evenly spread, for training: a kernel's cost is their square
PCA_ABOVE = 500  # features; the fatigue paper's linear baselines keep 95% of the variance

MODELS: dict[str, Callable[..., Any]] = {
    "svm": SVC,
    "linear-svm": lambda **shared: LinearSVC(dual=False, **shared),
    "logistic": lambda **shared: LogisticRegression(max_iter=5000, **shared),
    "forest": RandomForestClassifier,
}


class Classical(NamedTuple):
    """scikit-learn pipelines as a `Model`."""

    powers: Array  # which features span decades, and so are logged
    models: list[Any]  # one to a target
    context: int = 1

    def history(self) -> History:
        return 0, (), (), ()

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores:
        parts = []
        for recording in recordings:
            rows = _logged(_vectors(recording.read(0, len(recording))), self.powers)
            parts.append(np.column_stack([_scores(model, rows) for model in self.models]))
        scores = np.vstack(parts).astype(np.float32)
        return Scores(scores, scores, np.ones(len(scores), bool))

    def weights(self) -> bytes:
        return b""  # each fit starts afresh

    def onnx(self, shapes: Shapes) -> bytes:
        raise UserError("a classical model can be compared, but not yet made into a bundle.")


def fit_classical(
    name: str, recipe: Recipe, recordings: Sequence[CachedRecording], seed: int
) -> Classical:
    smote, record = recipe.fitting.balance == "smote", recordings[0].read(0, 1).dtype
    training: Recordings = oversampled(recordings, seed) if smote else recordings
    records = (np.ascontiguousarray(r.read_rows(0, len(r))).view(record)[:, 0] for r in training)
    labels = [window_labels([recording]) for recording in training]
    step = math.ceil(sum(map(len, labels)) / MAX_WINDOWS)
    rows = np.vstack([_vectors(some[::step]) for some in records])
    powers = (rows.min(axis=0) > 0) & (rows.max(axis=0) > 100 * rows.min(axis=0))
    powers &= rows.mean(axis=0) > 1.2 * np.median(rows, axis=0)
    rows, models = _logged(rows, powers), []
    for truth in np.vstack([some[::step] for some in labels]).T:
        model = MODELS[name](class_weight="balanced", random_state=seed)
        reduce = [PCA(0.95)] if rows.shape[1] > PCA_ABOVE and name != "forest" else []
        pipeline = make_pipeline(StandardScaler(), *reduce, model)
        models.append((pipeline if np.ptp(truth) else DummyClassifier()).fit(rows, truth))
    return Classical(powers, models)


def _vectors(records: Array) -> Array:
    """Returns a row for each window: its feature vectors or, if it has none, all its features."""
    fields = {name: records[name] for name in records.dtype.names or ()}
    if "signal" in fields:  # a waveform's samples mean nothing one by one
        fields["signal"] = np.log(np.abs(np.fft.rfft(fields["signal"])) + 1e-6)
    chosen = [values for values in fields.values() if values.ndim == 2] or fields.values()
    return np.hstack([values.reshape(len(records), -1) for values in chosen], dtype=float)


def _logged(rows: Array, powers: Array) -> Array:
    rows[:, powers] = np.log(np.maximum(rows[:, powers], 1e-12))
    return rows


def _scores(model: Any, rows: Array) -> Array:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(rows) @ model.classes_
    return expit(model.decision_function(rows))
