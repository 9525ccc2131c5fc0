"""The covariance model: logistic regression on the features of `BandCovariances`."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import scipy  # its parts load on first use

from rtscreen.engines.engine import SCORES
from rtscreen.features.tangent import MISSING, TANGENT, Triangle
from rtscreen.learning.logistic import fit_logistic
from rtscreen.values import Array

PENALTY = 0.1


class CovarianceModel(NamedTuple):
    tangent: Array  # (bands * pairs, targets): the weights of that input
    missing: Array  # (pairs, targets): what makes up for bad electrodes
    intercept: Array  # (targets,)

    def scores(self, features: Mapping[str, Array]) -> Array:
        """Return (windows, targets), from 0 to 1."""
        seen, unseen = features[TANGENT] @ self.tangent, features[MISSING] @ self.missing
        return scipy.special.expit(seen + unseen + self.intercept)

    def onnx(self) -> bytes:
        """Return the graph that gives the same scores, one window at a time."""
        from onnx.helper import make_node

        from rtscreen.learning.onnx_graph import serialised

        nodes = [
            make_node("Gemm", [TANGENT, "tangent_weights", "intercept_weights"], ["seen"]),
            make_node("MatMul", [MISSING, "missing_weights"], ["unseen"]),
            make_node("Add", ["seen", "unseen"], ["logits"]),
            make_node("Sigmoid", ["logits"], [SCORES]),
        ]
        shapes = {TANGENT: self.tangent.shape[:1], MISSING: self.missing.shape[:1]}
        constants = {f"{name}_weights": values for name, values in self._asdict().items()}
        return serialised(nodes, shapes, len(self.intercept), constants)


def fit_covariance(
    features: Mapping[str, Array], labels: Array, penalty: float = PENALTY
) -> CovarianceModel:
    """Fit one line to each column of `labels`, (windows, targets), on standardised features.

    A bad electrode is filled in so that the mean window scores the same with it and without it.
    """
    missing = features[MISSING]
    tangent = features[TANGENT].reshape(len(missing), -1, missing.shape[1])
    triangle = Triangle(math.isqrt(2 * missing.shape[1]))
    bad = missing[:, triangle.diagonal]
    seen = np.maximum(triangle.both(bad == 0).sum(axis=0), 1)
    mean = tangent.sum(axis=0, dtype=np.float64) / seen
    without_each = ~np.eye(triangle.size, dtype=bool)
    fills = mean - triangle.tangent(triangle.covariances(mean)[None], without_each)
    fills = fills.reshape(triangle.size, -1)  # (electrodes, bands * pairs)
    twice = mean * ~triangle.diagonal  # the pair of two bad electrodes is in the fills of both

    rows = (tangent - mean.astype(np.float32)).reshape(len(tangent), -1)
    some = bad.any(axis=1)
    rows[some] += bad[some] @ fills - (missing[some, None] * twice).reshape(-1, mean.size)
    spread = rows.std(axis=0) + np.float32(1e-3)
    rows /= spread
    lines = [fit_logistic(rows, column, penalty) for column in labels.T]

    weights = np.column_stack([slopes / spread for slopes, _ in lines])
    made_up = -np.einsum("bp,bpt->pt", twice, weights.reshape(*mean.shape, -1))
    made_up[triangle.diagonal] = fills @ weights
    intercept = np.array([offset for _, offset in lines]) - mean.ravel() @ weights
    return CovarianceModel(*(np.asarray(a, np.float32, "C") for a in (weights, made_up, intercept)))
