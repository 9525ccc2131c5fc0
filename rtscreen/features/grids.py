"""The emotion paper's features: PSD, DE and SS by band, on a 9 x 9 grid of the scalp."""

from typing import Annotated, Literal

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings
from rtscreen.features.periodogram import Periodogram
from rtscreen.values import Array

FRAME_SECONDS = 0.5
SIDE = 9
GRID = """
.   .   .   Fp1 Fpz Fp2 .   .   .
.   .   .   AF3 .   AF4 .   .   .
F7  .   F3  .   Fz  .   F4  .   F8
.   FC5 .   FC1 .   FC2 .   FC6 .
T7  .   C3  .   Cz  .   C4  .   T8
.   CP5 .   CP1 .   CP2 .   CP6 .
P7  .   P3  .   Pz  .   P4  .   P8
.   .   .   PO3 .   PO4 .   .   .
.   .   .   O1  Oz  O2  .   .   .
"""
CELLS = {name: cell for cell, name in enumerate(GRID.split()) if name != "."}
TILINGS = {1: (1, 1), 2: (2, 1), 4: (2, 2)}  # SCM's rows and columns of bands: Table 2
TINY = np.float32(1e-12)

Band = Literal["theta", "alpha", "beta", "gamma"]
Measure = Literal["psd", "de", "ss"]


class BandGrids(FeatureSettings, frozen=True, tag="band-grids"):
    """Gives the input `grids`, with zero where there is no electrode.

    BSM: (windows, frames, bands, measures, 9, 9). SCM: (windows, frames, measures, height, width).
    """

    arrangement: Literal["bsm", "scm"] = "bsm"
    bands: tuple[Band, ...] = ("theta", "alpha", "beta", "gamma")
    measures: Annotated[tuple[Measure, ...], Meta(min_length=1)] = ("psd", "de", "ss")

    def __post_init__(self) -> None:
        if len(self.bands) not in TILINGS:
            raise ValueError("the grids take one, two or four bands")

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        if strangers := [name for name in electrodes if name not in CELLS]:
            raise UserError(f"the 9 x 9 grid has no cell for {', '.join(strangers)}.")
        measure = FrameMeasures(self.bands, sfreq, samples)
        shape = (measure.frames, len(self.bands), len(self.measures), SIDE, SIDE)
        # Each cell's index into the flattened measures. Empty cells point at a zero after them.
        count = len(electrodes) * np.prod(shape[:3])
        numbers = np.arange(count).reshape(shape[2], len(electrodes), *shape[:2])
        cells = np.full((*shape[:3], SIDE * SIDE), count)
        cells[..., [CELLS[name] for name in electrodes]] = numbers.transpose(2, 3, 0, 1)
        sources = self._arranged(cells.reshape(shape))

        def extract(windows: Array) -> dict[str, Array]:
            values = measure(windows)
            rows = [values[name].reshape(len(windows), -1) for name in self.measures]
            zero = np.zeros((len(windows), 1), np.float32)
            return {"grids": np.concatenate((*rows, zero), axis=1).take(sources, axis=1)}

        return extract

    def _arranged(self, stacked: Array) -> Array:
        if self.arrangement == "bsm":
            return stacked  # (7)
        frames, bands, measures = stacked.shape[:3]
        rows, columns = TILINGS[bands]
        tiles = stacked.reshape(frames, rows, columns, measures, SIDE, SIDE)
        return tiles.transpose(0, 3, 1, 4, 2, 5).reshape(frames, measures, rows * SIDE, -1)  # (5)


class FrameMeasures:
    """Turns (windows, electrodes, samples) into (windows, electrodes, frames, bands) by measure.

    Each band is filtered forwards and backwards, with the window mirrored at its ends. That equals
    scaling the window's cosine transform by the filter's squared gain, which is much quicker.
    """

    def __init__(self, bands: tuple[Band, ...], sfreq: float, samples: int) -> None:
        self._size = round(FRAME_SECONDS * sfreq)
        if samples % (2 * self._size) or samples > 2048:
            raise UserError("the grids need windows of whole seconds, and of 2048 samples at most.")
        self.frames, self._edges = samples // self._size, [BANDS[band] for band in bands]
        self._periodogram = Periodogram(sfreq, self._size)
        filters = (scipy.signal.butter(4, e, "band", fs=sfreq, output="sos") for e in self._edges)
        gains = np.abs([scipy.signal.sosfreqz(sections, samples)[1] for sections in filters])
        self._squared_gains = (gains**2).astype(np.float32)
        # Sums over a frame's bins, as weights. Its variance is its power above 0 Hz (Parseval).
        bins = np.arange(len(self._periodogram.hz))
        paired = 2 * (bins > 0) - (2 * bins == self._size)
        self._to_variance = (paired / self._size**2).astype(np.float32)
        self._to_strength = (bins < self._size // 2).astype(np.float32)
        each_bin = np.eye(len(bins), dtype=np.float32) / self._periodogram.bin_hz
        self._to_bands = self._periodogram.band_powers(each_bin, self._edges)

    def __call__(self, windows: Array) -> dict[str, Array]:
        signal, shape = windows.astype(np.float32), (*windows.shape[:2], self.frames, self._size)
        density = self._periodogram.density(signal.reshape(shape))
        cosines = scipy.fft.dct(signal)[:, :, None] * self._squared_gains
        filtered = scipy.fft.idct(cosines, overwrite_x=True)
        frames = filtered.reshape(*shape[:2], -1, *shape[2:])  # bands, then frames, then samples
        sizes = np.abs(scipy.fft.rfft(frames, overwrite_x=True))
        sizes = sizes.reshape(-1, sizes.shape[4])
        variance = (np.square(sizes) @ self._to_variance).reshape(frames.shape[:4])
        entropy = 0.5 * np.log(2 * np.pi * np.e * variance + TINY)  # (3)
        strength = (sizes @ self._to_strength).reshape(variance.shape)  # (4)
        psd = density @ self._to_bands  # (2)
        return {"psd": psd, "de": entropy.swapaxes(2, 3), "ss": strength.swapaxes(2, 3)}
