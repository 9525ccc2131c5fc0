"""FSC-BiMamba's two inputs, from a left, a middle and a right frontal electrode."""

from typing import Annotated

import numpy as np
from msgspec import Meta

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


class Frontal(FeatureSettings, frozen=True, tag="frontal"):
    scale_free = True

    # Multiplies the wavelets' power before log(1 + power). The paper gives no scale, and at 1
    # the logarithm flattens most of the upper bands.
    power_scale: Annotated[float, Meta(gt=0, le=1e9)] = 1.0

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        if len(electrodes) != 3:
            raise UserError(f"frontal features take three electrodes, not {len(electrodes)}.")
        maps = MorletMaps(sfreq, samples, self.power_scale)
        descriptors = Descriptors(sfreq, samples)

        def extract(windows: Array) -> dict[str, Array]:
            scaled = zscore(windows)
            return {"maps": maps(scaled), "descriptors": descriptors(scaled)}

        return extract
