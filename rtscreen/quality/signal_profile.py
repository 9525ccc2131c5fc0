"""The spectrum of a session's clean signal, and a few plain traits of each 16 s of it."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import fft

from rtscreen.stages.graph import GraphSettings, SignalWindow
from rtscreen.values import Array

STRETCH_SECONDS = 16.0
TOP_HZ = 45.0
UNLIKE_SHARE = 0.25  # of the stretches, beyond which a session is unlike the training data
TINY = 1e-12
ANY = (-np.inf, np.inf)

# What each trait's being too low, or too high, says of the signal. All are logarithms.
STATISTICS = {
    "weakest": ("an electrode is too quiet", "the signal is too large"),
    "strongest": ("the signal is too small", "an electrode is too large"),
    "flattest": ("an electrode's spectrum is as flat as noise", "the spectrum is too steep"),
    "steepest": ("the spectrum is as flat as noise", "an electrode's spectrum is too steep"),
    "peak": ("it has no rhythm", "one frequency holds nearly all of an electrode's power"),
    "swing": ("an electrode is as steady as a tone or as noise", "it comes in bursts"),
    "closest": ("two electrodes are bridged", "the electrodes share too little"),
    "loneliest": ("the electrodes are bridged", "an electrode shares too little with the others"),
    # Of the raw signal, at the two ends of its spectrum, where an amplifier leaves its mark.
    "drift": ("it is filtered more below 1 Hz", "it drifts more, or is filtered less below 1 Hz"),
    "shoulder": ("it is filtered more above 50 Hz", "it is filtered less above 50 Hz, or noisier"),
    "floor": ("its highest frequencies hold less noise", "its highest frequencies hold more noise"),
}
# Whatever a cohort holds, these are no EEG: white noise, one signal twice, unrelated noises.
LIMITS = {"steepest": (0.0, np.inf), "closest": (-2.3, 0.6)}


class SignalProfile:
    def __init__(self, graph: GraphSettings) -> None:
        hz = np.fft.rfftfreq(graph.samples, 1 / graph.sfreq)
        self.hz = hz[hz <= TOP_HZ]
        taper = np.hanning(graph.samples)
        self._taper = (taper * np.sqrt(2 / (graph.sfreq * taper @ taper))).astype(np.float32)
        self._slow, self._fast = (self.hz >= 4) & (self.hz < 13), (self.hz >= 25) & (self.hz < 40)
        self._piece = min(graph.samples, round(graph.sfreq / 2))
        self._size = max(1, round(STRETCH_SECONDS / graph.seconds))
        self._seconds = graph.samples / graph.sfreq
        self._open: list[SignalWindow] = []
        self._power = np.zeros((len(graph.names), len(self.hz)))
        self._traits: list[Array] = []
        self._sizes: list[int] = []

    def add(self, cut: SignalWindow) -> None:
        """Take a usable window."""
        self._open.append(cut)
        if len(self._open) == self._size:
            self._close()

    def _close(self) -> None:
        if not self._open:
            return
        cuts, self._open = self._open, []
        windows = np.array([cut.signal for cut in cuts], np.float32)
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
        ends = _ends([cut.raw for cut in cuts], self._seconds)
        self._traits.append(np.log10([*traits, nearest.min(), nearest.max(), *ends]))
        self._sizes.append(len(windows))

    def so_far(self) -> Array:
        """(finished stretches, traits). The stretch that is being filled stays open."""
        return np.reshape(self._traits, (-1, len(STATISTICS)))

    def traits(self) -> Array:
        """(usable windows, traits): each window has those of its stretch."""
        self._close()
        return np.repeat(self.so_far(), self._sizes, axis=0)

    def spectrum(self) -> Array:
        """(electrodes, frequencies), in µV²/Hz."""
        self._close()
        return self._power / max(1, sum(self._sizes))


def _ends(raw: Sequence[Array], seconds: float) -> Array:
    """The drift, shoulder and floor of raw windows, each (electrodes, samples).

    Each is a ratio of two bands' power, so that the unit does not matter. A band's power is its
    median, which mains and other lines do not move.
    """
    size = min(window.shape[1] for window in raw)
    windows = np.array([window[:, :size] for window in raw])
    windows -= windows.mean(axis=2, keepdims=True)
    spectra = fft.rfft((windows * np.hanning(size)).astype(np.float32))
    power = (spectra.real**2 + spectra.imag**2).sum(axis=0) + TINY
    top = size / seconds / 2

    def band(low_hz: float, high_hz: float) -> Array:
        first = max(1, min(round(low_hz * seconds), power.shape[1] - 1))
        return np.median(power[:, first : max(first, round(high_hz * seconds)) + 1], axis=1)

    middle = band(15, 30)
    ratios = (
        band(0.5, 0.5) / band(2, 4),
        band(min(55, 0.8 * top), min(70, 0.9 * top)) / middle,
        band(0.8 * top, 0.98 * top) / middle,
    )
    return np.median(ratios, axis=1)


def ranges_of(traits: Array) -> dict[str, tuple[float, float]]:
    """The middle 95% of a cohort's traits, widened by half of that on each side."""
    ranges = {}
    for name, (low, high) in zip(
        STATISTICS, np.quantile(traits, (0.025, 0.975), axis=0).T, strict=True
    ):
        margin = max((high - low) / 2, 0.15)
        ranges[name] = float(low - margin), float(high + margin)
    return ranges


def unlike(traits: Array, ranges: Mapping[str, tuple[float, float]]) -> str | None:
    """How the signal is unlike that of the people who gave the ranges, if it is.

    A trait without a range, as in a bundle made before that trait was, is not judged.
    """
    if not (ranges and len(traits)):
        return None
    low, high = np.array([ranges.get(name, ANY) for name in STATISTICS]).T
    floor, ceiling = np.array([LIMITS.get(name, ANY) for name in STATISTICS]).T
    low, high = np.maximum(low, floor), np.minimum(high, ceiling)
    outside = np.stack((traits < low, traits > high), axis=2).reshape(len(traits), -1)
    if outside.any(axis=1).mean() <= UNLIKE_SHARE:
        return None
    meanings = [meaning for pair in STATISTICS.values() for meaning in pair]
    counts = outside.sum(axis=0)
    return "; ".join(meanings[i] for i in (counts > counts.max() / 2).nonzero()[0])
