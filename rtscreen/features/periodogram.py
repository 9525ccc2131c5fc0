"""The tapered spectrum and its band powers, for everything that needs a spectrum."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from scipy import fft

from rtscreen.values import Array

Band: TypeAlias = tuple[float, float]  # in Hz; it includes its low edge, but not its high one


class Periodogram:
    """The one-sided power spectral density of segments of a fixed length, in µV²/Hz.

    It equals scipy.signal.periodogram, but prepares its taper once and keeps float32 as float32.
    The mean of the densities of overlapping segments is Welch's estimate.
    """

    def __init__(
        self,
        sfreq: float,
        samples: int,
        *,
        taper: Array | None = None,
        top_hz: float = np.inf,
        remove_mean: bool = True,
    ) -> None:
        """The default taper is the periodic Hann window. Bins above `top_hz` are left out."""
        hz = np.fft.rfftfreq(samples, 1 / sfreq)
        self.hz: Array = hz[hz <= top_hz]
        self.bin_hz = sfreq / samples
        # 0 Hz and the Nyquist frequency have no negative twin whose power would be added to theirs.
        self.unpaired_bins = [0] if 2 * (len(self.hz) - 1) < samples else [0, -1]
        taper = np.hanning(samples + 1)[:-1] if taper is None else taper
        self.taper: Array = taper * np.sqrt(2 / (sfreq * (taper @ taper)))
        self._remove_mean = remove_mean

    def transform(self, segments: Array) -> Array:
        """Turn (..., samples) in µV into complex (..., bins), whose squared size is the density."""
        if self._remove_mean:  # on short rows, einsum takes a third of the time of np.mean
            segments = segments - np.einsum("...i->...", segments)[..., None] / segments.shape[-1]
        taper = self.taper.astype(np.result_type(segments, np.float32), copy=False)
        spectra = fft.rfft(segments * taper)[..., : len(self.hz)]
        for unpaired in self.unpaired_bins:
            spectra[..., unpaired] *= 0.5**0.5
        return spectra

    def density(self, segments: Array) -> Array:
        """Turn (..., samples) in µV into (..., bins) in µV²/Hz."""
        return np.abs(self.transform(segments)) ** 2

    def band_powers(self, density: Array, bands: Iterable[Band]) -> Array:
        """Integrate (..., bins) in µV²/Hz over each band, into (..., bands) in µV²."""
        low, high = np.array(list(bands)).T
        inside = (self.hz[:, None] >= low) & (self.hz[:, None] < high)
        return density @ (inside * self.bin_hz).astype(density.dtype)
