"""The emotion paper's features: PSD, DE and SS by band, on a 9 x 9 grid of the scalp."""

from typing import Annotated, Literal

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings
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
    """`grids`, with zero where there is no electrode.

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
        # Which value each cell takes, counted by measure, electrode, frame and band; then a zero.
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
    """(windows, electrodes, samples) to each measure's (windows, electrodes, frames, bands).

    Filtering a window forwards and backwards, cutting it into frames and transforming each are all
    linear, so together they are one matrix. The window is mirrored at its ends, so the matrix for
    the later frames is that for the earlier ones reversed, which halves the arithmetic.
    """

    def __init__(self, bands: tuple[Band, ...], sfreq: float, samples: int) -> None:
        size = round(FRAME_SECONDS * sfreq)
        if samples % (2 * size) or samples > 2048:
            raise UserError("the grids need windows of whole seconds, and of 2048 samples at most.")
        self.frames, self._size, half = samples // size, size, samples // 2
        cosines = scipy.fft.dct(np.eye(samples), norm="ortho")  # a mirrored window's sinusoids
        filters = (
            scipy.signal.butter(4, BANDS[band], "band", fs=sfreq, output="sos") for band in bands
        )
        gains = np.abs([scipy.signal.sosfreqz(sections, samples)[1] for sections in filters]) ** 2
        earlier = (cosines * gains[:, None]) @ cosines[:half].T  # (bands, samples, half)
        framed = earlier.reshape(len(bands), samples, -1, size).transpose(1, 2, 0, 3)
        matrix = _sides(np.fft.rfft(framed).reshape(samples, -1))
        self._even, self._odd = ((matrix[:half] + s * matrix[: half - 1 : -1]) / 2 for s in (1, -1))
        bins = np.arange(size // 2 + 1)
        doubled = np.where((bins == 0) | (2 * bins == size), 1, 2)
        self._entropy = (2 * np.pi * np.e * doubled * (bins > 0) / size**2).astype(np.float32)
        self._strength = (bins < size // 2).astype(np.float32)

        hann, hz = scipy.signal.get_window("hann", size), bins[:, None] * sfreq / size
        self._tapered = _sides(np.fft.rfft((np.eye(size) - 1 / size) * hann))
        low, high = np.array([BANDS[band] for band in bands]).T
        sums = ((hz >= low) & (hz < high)) * doubled[:, None] / (sfreq * (hann @ hann))
        self._sums = np.vstack((sums, sums)).astype(np.float32)

    def __call__(self, windows: Array) -> dict[str, Array]:
        shape = (*windows.shape[:2], self.frames, -1)
        signal = windows.astype(np.float32, order="C").reshape(-1, windows.shape[2])
        half, bins = len(self._even), len(self._strength)
        early, late = signal[:, :half], signal[:, : half - 1 : -1]
        even, odd = (early + late) @ self._even, (early - late) @ self._odd
        parts = np.empty((2, *even.shape), np.float32)
        np.add(even, odd, out=parts[0])
        np.subtract(even, odd, out=parts[1])
        parts *= parts
        squares = parts.reshape(2, len(signal), 2, -1)
        power = (squares[:, :, 0] + squares[:, :, 1]).reshape(-1, bins)
        entropy = 0.5 * np.log(power @ self._entropy + TINY)  # (3), by Parseval
        strength = np.sqrt(power, out=power) @ self._strength  # (4)
        halves = np.array((entropy, strength)).reshape(2, 2, len(signal), self.frames // 2, -1)
        entropy, strength = np.concatenate((halves[:, 0], halves[:, 1, :, ::-1]), axis=2)
        tapered = signal.reshape(-1, self._size) @ self._tapered
        psd = (tapered * tapered) @ self._sums  # (2)
        return {
            "psd": psd.reshape(shape),
            "de": entropy.reshape(shape),
            "ss": strength.reshape(shape),
        }


def _sides(matrix: Array) -> Array:
    """A complex matrix's real part beside its imaginary part."""
    return np.hstack((matrix.real, matrix.imag)).astype(np.float32, order="C")
