"""FSC-BiMamba's two inputs, from a left, a middle and a right frontal electrode."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy import fft

from rtscreen.errors import UserError
from rtscreen.features.descriptors import Descriptors
from rtscreen.features.extractor import Extractor, FeatureSettings
from rtscreen.features.morlet import MorletMaps
from rtscreen.values import Array


def zscore(windows: Array) -> Array:
    """Centre each electrode and give a window's electrodes one scale, which keeps asymmetry."""
    centred = windows - windows.sum(axis=2, keepdims=True) / windows.shape[2]
    flat = centred.reshape(len(centred), -1)
    return centred / np.sqrt(np.vecdot(flat, flat) / flat.shape[1])[:, None, None]


def band_only(windows: Array, kept: Array) -> Array:
    """Keep the chosen terms of each window's cosine transform.

    That transform mirrors the window at its ends, so strong slow waves hardly leak into the band.
    """
    return fft.idct(fft.dct(windows) * kept, overwrite_x=True)


class Frontal(FeatureSettings, frozen=True, tag="frontal"):
    scale_free = True

    # Multiplies the wavelets' power before log(1 + power). The paper gives no scale, and at 1
    # the logarithm flattens most of the upper bands.
    power_scale: Annotated[float, Meta(gt=0, le=1e9)] = 1.0
    # The only frequencies that the network sees. The gate and the checks on the signal still see
    # all that the graph's band-pass leaves.
    band_hz: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.band_hz and not 0 <= self.band_hz[0] <= min(self.band_hz[1], 45) - 2:
            raise ValueError("band_hz is [low, high], and must hold 2 Hz or more of 0 to 45 Hz")

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        if len(electrodes) != 3:
            raise UserError(f"frontal features take three electrodes, not {len(electrodes)}.")
        maps = MorletMaps(sfreq, samples, self.power_scale)
        descriptors = Descriptors(sfreq, samples)
        hz = np.arange(samples) * sfreq / (2 * samples)
        band = self.band_hz
        kept = None if band is None else ((band[0] <= hz) & (hz <= band[1])).astype(float)

        def extract(windows: Array) -> dict[str, Array]:
            scaled = zscore(windows if kept is None else band_only(windows, kept))
            return {"maps": maps(scaled), "descriptors": descriptors(scaled)}

        return extract
