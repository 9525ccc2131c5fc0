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
_SUMS = np.pad(np.vstack((_CONTRASTS, np.abs(_CONTRASTS))), ((0, 0), (0, 3)))  # and their sizes
_THIRDS = np.full((3, 3), 1 / 3)  # puts the mean of three values in the place of each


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
        real, sizes, lagged = means.real[:, :6], np.abs(means), np.abs(means.imag[:, 3:6])

        power = np.log1p(np.abs(_POWERS @ real))  # (8)
        sums = _SUMS @ power
        norm = np.sqrt(real.take(_FIRST[3:], axis=1) * real.take(_SECOND[3:], axis=1))
        above = np.concatenate((sums[:, :2], sizes[:, 3:6], lagged, lagged), axis=1)
        below = np.concatenate((sums[:, 2:], norm, norm, sizes[:, 9:]), axis=1)
        ratios = above / (below + EPSILON)  # (9), (10), (11)

        # By Parseval, a band's covariance is in proportion to its real cross-spectrum.
        values, vectors = np.linalg.eigh(real.swapaxes(1, 2).take(_MATRIX, axis=2))
        logs = np.log(values / (values @ _THIRDS + EPSILON / 3) + RIDGE)  # (12)
        matrices = (vectors * logs[:, :, None]) @ vectors.swapaxes(2, 3)
        upper = matrices.reshape(count, -1, 9).take(_UPPER, axis=2).swapaxes(1, 2)
        rows = (power, sums[:, :2], ratios[:, :8], sizes[:, 6:9], ratios[:, 8:], upper)
        return np.concatenate(rows, axis=1, dtype=np.float32).reshape(count, -1)
