"""Morlet time-frequency maps (the depression paper's equations 1 and 2)."""

import numpy as np
from scipy import fft

from rtscreen.values import Array

FREQUENCIES = np.arange(1.0, 46.0)
CYCLES_PER_HZ = 0.5
HOP = 8  # samples between the instants at which power is taken: twice its bandwidth at 250 Hz
BINS = 32
BAND_HZ = 24.0  # outside it, a wavelet's response is under 1e-5 of its peak


class MorletMaps:
    """Turns (windows, electrodes, samples) into log power, (windows, electrodes, 45, 32).

    With cycles in proportion to frequency, every wavelet passes an equally narrow band. Power does
    not depend on where that band lies, so one small inverse transform serves them all.
    """

    def __init__(self, sfreq: float, samples: int, power_scale: float = 1.0) -> None:
        sigma = CYCLES_PER_HZ / (2 * np.pi)
        half = len(np.arange(0, 5 * sigma, 1 / sfreq)) - 1
        times = np.arange(-half, half + 1) / sfreq
        hz = FREQUENCIES[:, None]
        mean = np.exp(-2 * (np.pi * hz * sigma) ** 2)
        wavelets = (np.exp(2j * np.pi * hz * times) - mean) * np.exp(-(times**2) / (2 * sigma**2))
        wavelets /= np.sqrt(0.5) * np.linalg.norm(wavelets, axis=1, keepdims=True)
        wavelets *= np.sqrt(power_scale)
        self._size = size = fft.next_fast_len(samples + half)
        responses = fft.fft(
            np.roll(np.pad(wavelets, ((0, 0), (0, size - len(times)))), -half, axis=1)
        )
        band = np.arange(min(size, round(BAND_HZ * size / sfreq)))
        bands = (np.arange(size)[:, None] + band) % size
        self._bins = bands[[gains[bands].sum(axis=1).argmax() for gains in np.abs(responses)]]
        self._responses = np.take_along_axis(responses, self._bins, axis=1).astype(np.complex64)
        turns = np.outer(band, np.arange(0, samples, HOP)) / size
        self._inverse = (np.exp(2j * np.pi * turns) / size).astype(np.complex64)
        instants = len(range(0, samples, HOP))
        edges = np.arange(BINS + 1) * instants / BINS
        instant = np.arange(instants)[:, None]
        inside = (instant >= np.floor(edges[:-1])) & (instant < np.ceil(edges[1:]))
        self._pooling = (inside / inside.sum(axis=0)).astype(np.float32)

    def __call__(self, windows: Array) -> Array:
        bands = np.fft.fft(windows, self._size).astype(np.complex64).take(self._bins, axis=2)
        bands *= self._responses
        power = np.abs(bands.reshape(-1, len(self._inverse)) @ self._inverse)  # (1)
        power *= power
        power += 1
        np.log(power, out=power)  # (2); log is vectorised where log1p is not
        return (power @ self._pooling).reshape(*windows.shape[:2], -1, BINS)
