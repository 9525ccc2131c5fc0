"""Morlet time-frequency maps (the depression paper's equations 1 and 2)."""

import math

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
        self._size = size = HOP * fft.next_fast_len(-(-(samples + half) // HOP))
        responses = fft.fft(
            np.roll(np.pad(wavelets, ((0, 0), (0, size - len(times)))), -half, axis=1)
        )
        # The inverse transform of a band gives the power at `steps` instants to each hop.
        steps = math.ceil(min(sfreq, BAND_HZ) * HOP / sfreq)
        band = np.arange(steps * size // HOP)
        bands = (np.arange(size)[:, None] + band) % size
        self._bins = bands[[gains[bands].sum(axis=1).argmax() for gains in np.abs(responses)]]
        responses = np.take_along_axis(responses, self._bins, axis=1) / size
        self._responses = responses.astype(np.complex64)
        instants = len(range(0, samples, HOP))
        edges = np.arange(BINS + 1) * instants / BINS
        instant = np.arange(instants)[:, None]
        inside = (instant >= np.floor(edges[:-1])) & (instant < np.ceil(edges[1:]))
        self._pooling = np.zeros((len(band), BINS), np.float32)
        self._pooling[: instants * steps : steps] = inside / inside.sum(axis=0)

    def __call__(self, windows: Array) -> Array:
        padded = np.zeros((*windows.shape[:2], self._size), np.complex64)
        padded[..., : windows.shape[2]] = windows
        bands = fft.fft(padded, overwrite_x=True).take(self._bins, axis=2)
        bands *= self._responses
        power = np.abs(fft.ifft(bands, norm="forward", overwrite_x=True))  # (1)
        power *= power
        power += 1
        np.log(power, out=power)  # (2); log is vectorised where log1p is not
        pooled = power.reshape(-1, len(self._pooling)) @ self._pooling
        return pooled.reshape(*windows.shape[:2], -1, BINS)
