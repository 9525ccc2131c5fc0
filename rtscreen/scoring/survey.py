"""The spectrum of a session's clean signal, and a few plain traits of each 16 s of it."""

from collections.abc import Mapping

import numpy as np
from scipy import fft

from rtscreen.stages.graph import Cut, GraphSettings
from rtscreen.values import Array

STRETCH_SECONDS = 16.0
TOP_HZ = 45.0
UNLIKE_SHARE = 0.25  # of the stretches, beyond which a session is unlike the training data
TINY = 1e-12

# What each trait's being too low, or too high, says of the signal. All are logarithms.
TRAITS = {
    "weakest": ("an electrode is too quiet", "the signal is too large"),
    "strongest": ("the signal is too small", "an electrode is too large"),
    "flattest": ("an electrode's spectrum is as flat as noise", "the spectrum is too steep"),
    "steepest": ("the spectrum is as flat as noise", "an electrode's spectrum is too steep"),
    "peak": ("it has no rhythm", "one frequency holds nearly all of an electrode's power"),
    "swing": ("an electrode is as steady as a tone or as noise", "it comes in bursts"),
    "closest": ("two electrodes are bridged", "the electrodes share too little"),
    "loneliest": ("the electrodes are bridged", "an electrode shares too little with the others"),
}
# Whatever a cohort holds, these are no EEG: white noise, one signal twice, unrelated noises.
LIMITS = {"steepest": (0.0, np.inf), "closest": (-2.3, 0.6)}


class Survey:
    def __init__(self, graph: GraphSettings) -> None:
        hz = np.fft.rfftfreq(graph.samples, 1 / graph.sfreq)
        self.hz = hz[hz <= TOP_HZ]
        taper = np.hanning(graph.samples)
        self._taper = (taper * np.sqrt(2 / (graph.sfreq * taper @ taper))).astype(np.float32)
        self._slow, self._fast = (self.hz >= 4) & (self.hz < 13), (self.hz >= 25) & (self.hz < 40)
        self._piece = min(graph.samples, round(graph.sfreq / 2))
        self._size = max(1, round(STRETCH_SECONDS / graph.seconds))
        self._open: list[Array] = []
        self._power = np.zeros((len(graph.names), len(self.hz)))
        self._traits: list[Array] = []
        self._sizes: list[int] = []

    def add(self, cut: Cut) -> None:
        """Take a usable window."""
        self._open.append(cut.signal)
        if len(self._open) == self._size:
            self._close()

    def _close(self) -> None:
        if not self._open:
            return
        windows, self._open = np.array(self._open, np.float32), []
        spectra = fft.rfft(windows * self._taper)[..., : len(self.hz)].swapaxes(0, 1)
        power = (spectra.real**2 + spectra.imag**2).sum(axis=1) + TINY
        self._power += power
        total = power.sum(axis=1)
        slope = power[:, self._slow].sum(axis=1) / power[:, self._fast].sum(axis=1)
        # Within the rhythms only: blinks and drift are shared by electrodes on any desk.
        rhythms = (
            spectra[..., self._slow.argmax() :].copy().view(np.float32).reshape(len(power), -1)
        )
        shared = rhythms @ rhythms.T
        own = np.sqrt(shared.diagonal()) + TINY
        alike = (np.abs(shared) / own / own[:, None] - np.eye(len(own))).max(axis=1)
        nearest = np.maximum(1 - alike, TINY) / np.maximum(alike, TINY)
        pieces = windows[..., : windows.shape[2] // self._piece * self._piece]
        pieces = pieces.reshape(*windows.shape[:2], -1, self._piece)
        energy = np.vecdot(pieces, pieces) + TINY
        swing = (energy.std(axis=(0, 2)) / energy.mean(axis=(0, 2))).min() + TINY
        peak = (power.max(axis=1) / (total - power.max(axis=1) + TINY)).max()
        size = total * self.hz[1] / len(windows)
        traits = (size.min(), size.max(), slope.min(), slope.max(), peak, swing)
        self._traits.append(np.log10([*traits, nearest.min(), nearest.max()]))
        self._sizes.append(len(windows))

    def so_far(self) -> Array:
        """(finished stretches, traits). The stretch that is being filled stays open."""
        return np.reshape(self._traits, (-1, len(TRAITS)))

    def traits(self) -> Array:
        """(usable windows, traits): each window has those of its stretch."""
        self._close()
        return np.repeat(self.so_far(), self._sizes, axis=0)

    def spectrum(self) -> Array:
        """(electrodes, frequencies), in µV²/Hz."""
        self._close()
        return self._power / max(1, sum(self._sizes))


def ranges_of(traits: Array) -> dict[str, tuple[float, float]]:
    """The middle 95% of a cohort's traits, widened by half of that on each side."""
    ranges = {}
    for name, (low, high) in zip(
        TRAITS, np.quantile(traits, (0.025, 0.975), axis=0).T, strict=True
    ):
        margin = max((high - low) / 2, 0.15)
        ranges[name] = float(low - margin), float(high + margin)
    return ranges


def unlike(traits: Array, ranges: Mapping[str, tuple[float, float]]) -> str | None:
    """How the signal is unlike that of the people who gave the ranges, if it is."""
    if not (ranges and len(traits)):
        return None
    low, high = np.array([ranges[name] for name in TRAITS]).T
    floor, ceiling = np.array([LIMITS.get(name, (-np.inf, np.inf)) for name in TRAITS]).T
    low, high = np.maximum(low, floor), np.minimum(high, ceiling)
    outside = np.stack((traits < low, traits > high), axis=2).reshape(len(traits), -1)
    if outside.any(axis=1).mean() <= UNLIKE_SHARE:
        return None
    meanings = [meaning for pair in TRAITS.values() for meaning in pair]
    counts = outside.sum(axis=0)
    return "; ".join(meanings[i] for i in (counts > counts.max() / 2).nonzero()[0])
