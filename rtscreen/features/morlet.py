"""Morlet time-frequency maps (the depression paper's equations 1 and 2)."""

import numpy as np

from rtscreen.values import Array

FREQUENCIES = np.arange(1.0, 46.0)
CYCLES_PER_HZ = 0.5
HOP = 8  # samples between the instants at which power is taken: twice its bandwidth at 250 Hz
BINS = 32


class MorletMaps:
    """(windows, electrodes, samples) to log power, (windows, electrodes, 45, 32).

    With cycles in proportion to frequency every wavelet has one length, so the whole transform is
    one product of the signal's frames with a matrix of wavelets.
    """

    def __init__(self, sfreq: float, samples: int) -> None:
        sigma = CYCLES_PER_HZ / (2 * np.pi)
        self._half = len(np.arange(0, 5 * sigma, 1 / sfreq)) - 1
        times = np.arange(-self._half, self._half + 1) / sfreq
        hz = FREQUENCIES[:, None]
        mean = np.exp(-2 * (np.pi * hz * sigma) ** 2)
        wavelets = (np.exp(2j * np.pi * hz * times) - mean) * np.exp(-(times**2) / (2 * sigma**2))
        wavelets /= np.sqrt(0.5) * np.linalg.norm(wavelets, axis=1, keepdims=True)
        self._wavelets = np.vstack((wavelets.real, wavelets.imag)).T.astype(np.float32, order="C")
        self._instants = len(range(0, samples, HOP))
        edges = np.arange(BINS + 1) * self._instants / BINS
        instant = np.arange(self._instants)[:, None]
        inside = (instant >= np.floor(edges[:-1])) & (instant < np.ceil(edges[1:]))
        self._pooling = (inside / inside.sum(axis=0)).astype(np.float32)

    def __call__(self, windows: Array) -> Array:
        count, electrodes, samples = windows.shape
        padded = np.zeros((count * electrodes, samples + 2 * self._half), np.float32)
        padded[:, self._half : -self._half] = windows.reshape(-1, samples)
        row, item = padded.strides
        shape = (len(padded), self._instants, len(self._wavelets))
        frames = np.ndarray(shape, np.float32, padded, strides=(row, HOP * item, item))
        parts = frames.reshape(-1, shape[2]) @ self._wavelets  # (1)
        parts *= parts
        power = parts[:, : len(FREQUENCIES)] + parts[:, len(FREQUENCIES) :]
        power += 1
        np.log(power, out=power)  # (2); log is vectorised where log1p is not
        by_time = power.reshape(count, electrodes, self._instants, -1)
        return by_time.swapaxes(2, 3) @ self._pooling
