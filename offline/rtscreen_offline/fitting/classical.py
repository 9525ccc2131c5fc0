"""The classical baselines, from scikit-learn, on a recipe's own features."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from rtscreen.engines.engine import SCORES
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.values import Array
from rtscreen_models.settings import Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.classical_onnx import (
    POWER_FLOOR,
    SPECTRUM_FLOOR,
    classical_graph,
    read_inputs,
)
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
    shapes: Shapes
    context: int = 1

    def history(self) -> History:
        return 0, (), (), ()

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores:
        parts = []
        for recording in recordings:
            rows = _logged(_vectors(recording.read(0, len(recording))), self.powers)
            parts.append(np.column_stack([_scores(model, rows) for model in self.models]))
        return Scores.alone(np.vstack(parts))

    def weights(self) -> bytes:
        return Exported(self.onnx(self.shapes)).weights()

    def onnx(self, shapes: Shapes) -> bytes:
        return classical_graph(shapes, self.powers, self.models)


class Exported(NamedTuple):
    """The same, as its ONNX graph: the one form in which it can be stored without a pickle."""

    graph: bytes
    context: int = 1

    def history(self) -> History:
        return 0, (), (), ()

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores:
        engine = OnnxRuntime(self.graph)
        windows = (window for r in recordings for window in r.read(0, len(r)))
        inputs = ({name: window[name][None] for name in engine.shapes} for window in windows)
        return Scores.alone(np.vstack([engine.run(each)[SCORES] for each in inputs]))

    def weights(self) -> bytes:
        return safetensors.numpy.save({"graph": np.frombuffer(self.graph, np.uint8)})

    def onnx(self, shapes: Shapes) -> bytes:
        return self.graph


def restore(weights: bytes) -> Exported:
    return Exported(safetensors.numpy.load(weights)["graph"].tobytes())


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
    return Classical(powers, models, recordings[0].info.stored)


def _vectors(records: Array) -> Array:
    """Returns a row for each window."""
    fields = {name: records[name] for name in records.dtype.names or ()}
    if "signal" in fields:  # a waveform's samples mean nothing one by one
        fields["signal"] = np.log(np.abs(np.fft.rfft(fields["signal"])[..., 1:]) + SPECTRUM_FLOOR)
    chosen = read_inputs({name: records[name].shape[1:] for name in fields})
    return np.hstack([fields[name].reshape(len(records), -1) for name in chosen], dtype=float)


def _logged(rows: Array, powers: Array) -> Array:
    rows[:, powers] = np.log(np.maximum(rows[:, powers], POWER_FLOOR))
    return rows


def _scores(model: Any, rows: Array) -> Array:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(rows) @ model.classes_
    return expit(model.decision_function(rows))
