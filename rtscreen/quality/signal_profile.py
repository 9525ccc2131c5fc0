"""The spectrum of a session's clean signal, and a few plain statistics of each 16 s of it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from rtscreen.features.periodogram import Periodogram
from rtscreen.stages.graph import GraphSettings, SignalWindow
from rtscreen.values import Array

STRETCH_SECONDS = 16.0
TOP_HZ = 45.0
UNLIKE_SHARE = 0.25  # of the stretches, beyond which a session is unlike the training data
TINY = 1e-12
ANY = (-np.inf, np.inf)

# What it means when a statistic is too low, and when it is too high. All are logarithms.
STATISTICS = {
    "weakest": ("an electrode is too quiet", "the signal is too large"),
    "strongest": ("the signal is too small", "an electrode is too large"),
    "flattest": ("an electrode's spectrum is as flat as noise", "the spectrum is too steep"),
    "steepest": ("the spectrum is as flat as noise", "an electrode's spectrum is too steep"),
    "peak": ("it has no rhythm", "one frequency holds nearly all of an electrode's power"),
    "swing": ("an electrode is as steady as a tone or as noise", "it comes in bursts"),
    "closest": ("two electrodes are bridged", "the electrodes share too little"),
    "loneliest": ("the electrodes are bridged", "an electrode shares too little with the others"),
    # These describe the two ends of the raw signal's spectrum, where amplifiers differ.
    "drift": ("it is filtered more below 1 Hz", "it drifts more, or is filtered less below 1 Hz"),
    "shoulder": ("it is filtered more above 50 Hz", "it is filtered less above 50 Hz, or noisier"),
    "floor": ("its highest frequencies hold less noise", "its highest frequencies hold more noise"),
}
# Limits for any cohort. They exclude white noise, a duplicated signal and unrelated noises.
LIMITS = {"steepest": (0.0, np.inf), "closest": (-2.3, 0.6)}


class SignalProfile:
    """Gathers usable windows into stretches of 16 s, and computes each stretch's STATISTICS."""

    def __init__(self, graph: GraphSettings, *, judged: bool = True) -> None:
        """Unless it is `judged` against a set-up's ranges, it keeps only the spectrum."""
        self._judged = judged
        self._periodogram = _periodogram(graph.sfreq, graph.samples, TOP_HZ)
        self.hz = self._periodogram.hz
        self._slow, self._fast = (self.hz >= 4) & (self.hz < 13), (self.hz >= 25) & (self.hz < 40)
        self._piece = min(graph.samples, round(graph.sfreq / 2))
        self._size = max(1, round(STRETCH_SECONDS / graph.seconds))
        self._seconds = graph.samples / graph.sfreq
        self._open: list[SignalWindow] = []
        self._power = np.zeros((len(graph.names), len(self.hz)))
        self._statistics: list[Array] = []
        self._sizes: list[int] = []

    def add(self, window: SignalWindow) -> None:
        """Take a usable window."""
        self._open.append(window)
        if len(self._open) == self._size:
            self._close()

    def _close(self) -> None:
        if not self._open:
            return
        batch, self._open = self._open, []
        windows = np.array([window.signal for window in batch], np.float32)
        spectra = _spectra(self._periodogram, windows).swapaxes(0, 1)
        power = (spectra.real**2 + spectra.imag**2).sum(axis=1) + TINY
        self._power += power
        self._sizes.append(len(windows))
        if not self._judged:
            return
        good = windows.any(axis=2).all(axis=0)  # one that the gate set to zero is not judged
        if 2 <= good.sum() < len(power):
            windows, spectra, power = windows[:, good], spectra[good], power[good]
        total = power.sum(axis=1)
        slope = power[:, self._slow].sum(axis=1) / power[:, self._fast].sum(axis=1)
        # Within the rhythms only: blinks and drift are shared by electrodes on any desk.
        rhythms = spectra[..., self._slow.argmax() :].copy().reshape(len(power), -1).view("f4")
        shared = rhythms @ rhythms.T
        norms = np.sqrt(shared.diagonal()) + TINY
        alike = (np.abs(shared) / norms / norms[:, None] - np.eye(len(norms))).max(axis=1)
        nearest = np.maximum(1 - alike, TINY) / np.maximum(alike, TINY)
        pieces = windows[..., : windows.shape[2] // self._piece * self._piece]
        pieces = pieces.reshape(*windows.shape[:2], -1, self._piece)
        energy = np.vecdot(pieces, pieces) + TINY
        swing = (energy.std(axis=(0, 2)) / energy.mean(axis=(0, 2))).min() + TINY
        peak = (power.max(axis=1) / (total - power.max(axis=1) + TINY)).max()
        size = total * self.hz[1] / len(windows)
        statistics = (size.min(), size.max(), slope.min(), slope.max(), peak, swing)
        ends = _ends([window.raw for window in batch], self._seconds)
        self._statistics.append(np.log10([*statistics, nearest.min(), nearest.max(), *ends]))

    def so_far(self) -> Array:
        """Return (stretches, statistics) for the finished stretches, and leave the last open."""
        return np.reshape(self._statistics, (-1, len(STATISTICS)))

    def statistics(self) -> Array:
        """Return (usable windows, statistics). Each window has the values of its stretch."""
        self._close()
        return np.repeat(self.so_far(), self._sizes, axis=0)

    def spectrum(self) -> Array:
        """Return the mean spectrum, (electrodes, frequencies), in µV²/Hz."""
        self._close()
        return self._power / max(1, sum(self._sizes))


@lru_cache(maxsize=16)
def _periodogram(sfreq: float, samples: int, top_hz: float = np.inf) -> Periodogram:
    return Periodogram(sfreq, samples, taper=np.hanning(samples), top_hz=top_hz, remove_mean=False)


def _spectra(periodogram: Periodogram, windows: Array) -> Array:
    """Scale every bin alike, 0 Hz too, as for the ranges that bundles store."""
    spectra = periodogram.transform(windows.astype(np.float32, copy=False))
    for unpaired in periodogram.unpaired_bins:
        spectra[..., unpaired] *= 2**0.5
    return spectra


def _median(rows: Array) -> Array:
    """Return each row's median. On rows this short, np.median takes several times as long."""
    ordered, middle = np.sort(rows), rows.shape[1] // 2
    return (ordered[:, middle] + ordered[:, -1 - middle]) / 2


def _ends(raw: Sequence[Array], seconds: float) -> Array:
    """Return the drift, shoulder and floor of raw windows, each (electrodes, samples).

    Each is a ratio of two bands' power, so that the unit does not matter. A band's power is its
    median, which mains and other lines do not move.
    """
    size = min(window.shape[1] for window in raw)
    windows = np.array([window[:, :size] for window in raw])
    windows -= windows.mean(axis=2, keepdims=True)  # before float32: an offset can be 200 mV
    spectra = _spectra(_periodogram(1.0, size), windows)  # ratios need no true rate
    power = (spectra.real**2 + spectra.imag**2).sum(axis=0) + TINY
    top = size / seconds / 2

    def band(low_hz: float, high_hz: float) -> Array:
        first = max(1, min(round(low_hz * seconds), power.shape[1] - 1))
        return _median(power[:, first : max(first, round(high_hz * seconds)) + 1])

    middle = band(15, 30)
    ratios = (
        band(0.5, 0.5) / band(2, 4),
        band(min(55, 0.8 * top), min(70, 0.9 * top)) / middle,
        band(0.8 * top, 0.98 * top) / middle,
    )
    return _median(np.array(ratios))


def ranges_of(statistics: Array) -> dict[str, tuple[float, float]]:
    """Return the middle 95% of each statistic in a cohort, widened by half on each side."""
    low, high = np.quantile(statistics, (0.025, 0.975), axis=0)
    margin = np.maximum((high - low) / 2, 0.15)
    bounds = zip((low - margin).tolist(), (high + margin).tolist(), strict=True)
    return dict(zip(STATISTICS, bounds, strict=True))


def unlike(statistics: Array, ranges: Mapping[str, tuple[float, float]]) -> str | None:
    """Say how the signal differs from that of the cohort that gave the ranges, if it does.

    A statistic without a range, as in an older bundle, is not judged.
    """
    if not (ranges and len(statistics)):
        return None
    low, high = np.array([ranges.get(name, ANY) for name in STATISTICS]).T
    floor, ceiling = np.array([LIMITS.get(name, ANY) for name in STATISTICS]).T
    low, high = np.maximum(low, floor), np.minimum(high, ceiling)
    outside = np.stack((statistics < low, statistics > high), axis=2).reshape(len(statistics), -1)
    if outside.any(axis=1).mean() <= UNLIKE_SHARE:
        return None
    meanings = [meaning for pair in STATISTICS.values() for meaning in pair]
    counts = outside.sum(axis=0)
    return "; ".join(meanings[i] for i in (counts > counts.max() / 2).nonzero()[0])
