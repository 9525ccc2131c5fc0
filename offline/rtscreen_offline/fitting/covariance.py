"""The covariance model, fitted to a cohort's cached features."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from rtscreen.features.tangent import MISSING, TANGENT
from rtscreen.learning.covariance import CovarianceModel, fit_covariance
from rtscreen.values import Array
from rtscreen_models.settings import Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.model import History, Scores
from rtscreen_offline.fitting.recordings import window_labels

MAX_VALUES = 2**26  # that a fit holds in memory; beyond it, the windows are evenly thinned


class Covariance(NamedTuple):
    """A `CovarianceModel` as a `Model`."""

    model: CovarianceModel
    context: int = 1

    def history(self) -> History:
        return 0, (), (), ()

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores:
        return Scores.alone(np.vstack([self.model.scores(_features([r])) for r in recordings]))

    def weights(self) -> bytes:
        return safetensors.numpy.save(self.model._asdict())

    def onnx(self, shapes: Shapes) -> bytes:
        return self.model.onnx()


def fit(recordings: Sequence[CachedRecording], penalty: float) -> Covariance:
    values = sum(map(len, recordings)) * math.prod(recordings[0].info.stored[TANGENT])
    step = math.ceil(values / MAX_VALUES)
    labels = np.vstack([window_labels([recording])[::step] for recording in recordings])
    return Covariance(fit_covariance(_features(recordings, step), labels, penalty))


def restore(weights: bytes) -> Covariance:
    return Covariance(CovarianceModel(**safetensors.numpy.load(weights)))


def _features(recordings: Sequence[CachedRecording], step: int = 1) -> dict[str, Array]:
    records = np.concatenate([r.read(0, len(r))[::step].copy() for r in recordings])
    return {name: records[name] for name in (TANGENT, MISSING)}
