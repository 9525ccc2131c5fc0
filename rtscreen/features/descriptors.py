"""The 140 descriptors of three frontal electrodes (the depression paper's equations 8 to 12)."""

import numpy as np

from rtscreen.features.extractor import BANDS
from rtscreen.values import Array

EPSILON = 1e-8
RIDGE = 1e-5
# Cross-spectra: left, middle and right with themselves, then left-middle, middle-right, left-right.
_FIRST, _SECOND = np.array([0, 1, 2, 0, 1, 0]), np.array([0, 1, 2, 1, 2, 2])
_MATRIX = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2]])
_UPPER = np.array([0, 1, 2, 4, 5, 8])
# The power of each electrode and each bipolar pair: |a - b|² = |a|² + |b|² - 2 Re(a b*).
_POWERS = np.eye(6)
_POWERS[3:] = [[1, 1, 0, -2, 0, 0], [0, 1, 1, 0, -2, 0], [1, 0, 1, 0, 0, -2]]
_CONTRASTS = np.array([[-1, 0, 1], [-0.5, 1, -0.5]])  # right less left; middle less the sides
_SIZES = np.abs(_CONTRASTS)


class Descriptors:
    """Turns (windows, 3, samples) into (windows, 140), which is 28 rows of five bands.

    Rows: power (3), bipolar power (3), asymmetry (2) and its normalised form (2), then coherence,
    imaginary coherence, phase locking and wPLI (3 pairs each), and log-covariance (6).
    """

    def __init__(self, sfreq: float, samples: int) -> None:
        hz = np.fft.rfftfreq(samples, 1 / sfreq)[:, None]
        low, high = np.array(list(BANDS.values())).T
        inside = (hz >= low) & (hz < high)
        used = inside.any(axis=1).nonzero()[0]
        self._bins = slice(used[0], used[-1] + 1)
        self._mean = (inside / inside.sum(axis=0))[self._bins].astype(np.complex128)

    def __call__(self, windows: Array) -> Array:
        count = len(windows)
        spectra = np.fft.rfft(windows)[..., self._bins]
        cross = spectra.take(_FIRST, axis=1) * spectra.conj().take(_SECOND, axis=1)
        pairs = cross[:, 3:]
        terms = (cross, np.sign(pairs), np.abs(pairs.imag))  # the sign of z is z / |z|
        means = np.concatenate(terms, axis=1) @ self._mean
        real, shared = means.real[:, :6], means[:, 3:6]

        out = np.empty((count, 28, len(BANDS)))
        out[:, :6] = np.log1p(np.abs(_POWERS @ real))  # (8)
        out[:, 6:8] = _CONTRASTS @ out[:, :3]
        out[:, 8:10] = out[:, 6:8] / (_SIZES @ out[:, :3] + EPSILON)  # (9)
        norm = np.sqrt(real.take(_FIRST[3:], axis=1) * real.take(_SECOND[3:], axis=1)) + EPSILON
        lagged = np.abs(shared.imag)
        out[:, 10:13] = np.abs(shared) / norm  # (10)
        out[:, 13:16] = lagged / norm
        out[:, 16:19] = np.abs(means[:, 6:9])
        out[:, 19:22] = lagged / (means.real[:, 9:] + EPSILON)  # (11)

        # By Parseval, a band's covariance is in proportion to its real cross-spectrum.
        values, vectors = np.linalg.eigh(real.swapaxes(1, 2).take(_MATRIX, axis=2))
        logs = np.log(values * 3 / (values.sum(axis=2, keepdims=True) + EPSILON) + RIDGE)  # (12)
        matrices = (vectors * logs[:, :, None]) @ vectors.swapaxes(2, 3)
        out[:, 22:] = matrices.reshape(count, -1, 9).take(_UPPER, axis=2).swapaxes(1, 2)
        return out.reshape(count, -1).astype(np.float32)
