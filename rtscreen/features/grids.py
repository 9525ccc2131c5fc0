"""The emotion paper's features: PSD, DE and SS by band, on a 9 x 9 grid of the scalp."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from scipy.signal import butter, get_window, sosfiltfilt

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
        # Where in a window's input each value goes, by measure, electrode, frame and band.
        numbers = self._arranged(np.arange(np.prod(shape)).reshape(shape))
        places = numbers.ravel().argsort().reshape(*shape[:3], -1)
        places = places[..., [CELLS[name] for name in electrodes]].transpose(2, 3, 0, 1)

        def extract(windows: Array) -> dict[str, Array]:
            values = measure(windows)
            grids = np.zeros((len(windows), numbers.size), np.float32)
            for name, where in zip(self.measures, places, strict=True):
                grids[:, where] = values[name]
            return {"grids": grids.reshape(-1, *numbers.shape)}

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
    linear, so together they are one matrix.
    """

    def __init__(self, bands: tuple[Band, ...], sfreq: float, samples: int) -> None:
        size = round(FRAME_SECONDS * sfreq)
        if samples % size or samples > 2048:
            raise UserError(
                f"a window must be whole frames of {FRAME_SECONDS} s, and 2048 samples at most."
            )
        self.frames, self._size = samples // size, size
        filters = (butter(4, BANDS[band], "band", fs=sfreq, output="sos") for band in bands)
        responses = np.stack([sosfiltfilt(sections, np.eye(samples)) for sections in filters], 1)
        framed = responses.reshape(samples, len(bands), self.frames, size).swapaxes(1, 2)
        self._filtered = _sides(np.fft.rfft(framed).reshape(samples, -1))
        bins = np.arange(size // 2 + 1)
        doubled = np.where((bins == 0) | (2 * bins == size), 1, 2)
        self._entropy = (2 * np.pi * np.e * doubled * (bins > 0) / size**2).astype(np.float32)
        self._strength = (bins < size // 2).astype(np.float32)

        hann, hz = get_window("hann", size), bins[:, None] * sfreq / size
        self._tapered = _sides(np.fft.rfft((np.eye(size) - 1 / size) * hann))
        low, high = np.array([BANDS[band] for band in bands]).T
        sums = ((hz >= low) & (hz < high)) * doubled[:, None] / (sfreq * (hann @ hann))
        self._sums = np.vstack((sums, sums)).astype(np.float32)

    def __call__(self, windows: Array) -> dict[str, Array]:
        shape = (*windows.shape[:2], self.frames, -1)
        signal = windows.astype(np.float32, order="C").reshape(-1, windows.shape[2])
        parts = signal @ self._filtered
        parts *= parts
        half = parts.shape[1] // 2
        power = (parts[:, :half] + parts[:, half:]).reshape(-1, len(self._strength))
        tapered = signal.reshape(-1, self._size) @ self._tapered
        return {
            "psd": ((tapered * tapered) @ self._sums).reshape(shape),  # (2)
            "de": 0.5 * np.log(power @ self._entropy + TINY).reshape(shape),  # (3), by Parseval
            "ss": (np.sqrt(power) @ self._strength).reshape(shape),  # (4)
        }


def _sides(matrix: Array) -> Array:
    """A complex matrix's real part beside its imaginary part."""
    return np.hstack((matrix.real, matrix.imag)).astype(np.float32, order="C")
