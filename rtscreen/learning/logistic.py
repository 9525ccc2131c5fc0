"""Logistic regression with a ridge penalty."""

import numpy as np
import scipy  # its parts load on first use

from rtscreen.values import Array


def fit_logistic(rows: Array, labels: Array, penalty: float) -> tuple[Array, float]:
    """Return the weights and the intercept for `rows`, (windows, values), and labels of 0 and 1.

    It minimises the mean log loss, in which the two classes count alike, plus `penalty` / 2 times
    the squared weights. Given one class only, it gives every window one half.
    """
    counts = np.bincount(labels, minlength=2)
    if not counts.all():
        return np.zeros(rows.shape[1]), 0.0
    shares, signs = 0.5 / counts[labels], 2.0 * labels - 1

    def loss(line: Array) -> tuple[float, Array]:
        weights = line[:-1]
        margins = signs * (rows @ weights.astype(rows.dtype) + line[-1])
        slopes = -shares * signs * scipy.special.expit(-margins)
        gradient = np.append(slopes.astype(rows.dtype) @ rows + penalty * weights, slopes.sum())
        return shares @ np.logaddexp(0, -margins) + penalty / 2 * weights @ weights, gradient

    start = np.zeros(rows.shape[1] + 1)
    line = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x
    return line[:-1], float(line[-1])
