"""The anxiety paper's features: each band's power, drawn as a coloured map of the scalp."""

from typing import Annotated, Literal

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings, TwoStepExtractor
from rtscreen.features.positions import position
from rtscreen.values import Array

RADIUS = np.pi / 2  # of the head: the circle through the nasion and the ears
BORDER_POINTS, BORDER_RADIUS = 24, 1.15 * RADIUS
FILTER_SECONDS = 1.65  # of a Hamming-windowed FIR whose edges are 2 Hz wide
JET = np.array([[3], [2], [1]], np.float32)  # where red, green and blue peak, in quarters

Band = Literal["theta", "alpha", "beta"]


class ScalpMaps(FeatureSettings, frozen=True, tag="scalp-maps"):
    """Gives the input `maps`, (windows, bands, 3, size, size): RGB from 0 to 1, black outside."""

    scale_free = True

    bands: Annotated[tuple[Band, ...], Meta(min_length=1)] = ("theta",)
    size: Annotated[int, Meta(ge=32, le=448, multiple_of=32)] = 224

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        if len(electrodes) < 4:
            raise UserError(f"a scalp map needs at least four electrodes, not {len(electrodes)}.")
        return TwoStepExtractor(
            BandPowers(self.bands, sfreq, samples), Painter(electrodes, self.size)
        )


class ScalpPowers(FeatureSettings, frozen=True, tag="scalp-powers"):
    """Gives the numbers that the maps are drawn from, which is what a classical model reads."""

    bands: Annotated[tuple[Band, ...], Meta(min_length=1)] = ("theta",)

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        return BandPowers(self.bands, sfreq, samples)


class BandPowers:
    """Measures `powers`, (windows, bands, electrodes) in µV², with a zero-phase FIR filter."""

    def __init__(self, bands: tuple[Band, ...], sfreq: float, samples: int) -> None:
        self._half = round(FILTER_SECONDS * sfreq / 2)
        length = 2 * self._half + 1
        taps = [scipy.signal.firwin(length, BANDS[b], pass_zero=False, fs=sfreq) for b in bands]
        self._length = scipy.fft.next_fast_len(samples + 2 * self._half, real=True)
        self._gains = scipy.fft.rfft(taps, self._length)[:, None]

    def __call__(self, windows: Array) -> dict[str, Array]:
        half = self._half
        padded = np.pad(windows, ((0, 0), (0, 0), (half, half)), "reflect", reflect_type="odd")
        spectra = scipy.fft.rfft(padded[:, None], self._length) * self._gains
        filtered = scipy.fft.irfft(spectra, self._length)[..., 2 * half : padded.shape[2]]  # (1)
        powers = np.vecdot(filtered, filtered) / windows.shape[2]  # (2)
        return {"powers": powers.astype(np.float32)}


class Painter:
    """Draws `maps` from `powers`. Each map's colours span its own lowest to highest electrode."""

    def __init__(self, electrodes: tuple[str, ...], size: int) -> None:
        self._size = size
        matrix = interpolation(np.array([position(name) for name in electrodes]), size)
        self._outside = np.where(matrix.any(axis=0), 0, -9).astype(np.float32)  # off the colours
        self._matrix = (4 * matrix).astype(np.float32, order="C")

    def __call__(self, measured: dict[str, Array]) -> dict[str, Array]:
        powers = measured["powers"]
        shares = powers - powers.min(axis=2, keepdims=True)
        shares /= np.maximum(shares.max(axis=2, keepdims=True), np.finfo(np.float32).tiny)
        quarters = shares @ self._matrix
        quarters.clip(0, 4, out=quarters)
        quarters += self._outside
        colours = quarters[:, :, None] - JET
        np.abs(colours, out=colours)
        np.subtract(1.5, colours, out=colours).clip(0, 1, out=colours)
        return {"maps": colours.reshape(*colours.shape[:3], self._size, self._size)}


def interpolation(points: Array, size: int) -> Array:
    """Return cubic interpolation weights, (electrodes, pixels), that are zero outside the head.

    A ring of points around the head carries the map to its edge; each takes its neighbours' mean.
    """
    angles = (np.arange(BORDER_POINTS) + 0.5) * 2 * np.pi / BORDER_POINTS
    ring = BORDER_RADIUS * np.column_stack((np.cos(angles), np.sin(angles)))
    # Mirrored electrodes lie on one circle, where rounding would choose between two triangulations.
    nudged = points + 1e-5 * np.sin(points[:, ::-1] * 7 + 1)
    mesh = scipy.spatial.Delaunay(np.vstack((nudged, ring)))
    values = np.eye(len(mesh.points), len(points))
    firsts, neighbours = mesh.vertex_neighbor_vertices
    for place, point in enumerate(ring, len(points)):
        near = [n for n in neighbours[firsts[place] : firsts[place + 1]] if n < len(points)]
        near = near or [np.linalg.norm(points - point, axis=1).argmin()]
        values[place, near] = 1 / len(near)
    axis = (np.arange(size) + 0.5) / size * 2 * RADIUS - RADIUS
    right, front = (side.ravel() for side in np.meshgrid(axis, axis[::-1]))
    weights = scipy.interpolate.CloughTocher2DInterpolator(mesh, values, tol=1e-9)(right, front).T
    return np.where(np.hypot(right, front) <= RADIUS, weights, 0)
