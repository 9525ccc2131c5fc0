"""The filtered signal itself, for networks that learn their own features."""

import numpy as np

from rtscreen.features.extractor import Extractor, FeatureSettings
from rtscreen.features.frontal import zscore


class Waveform(FeatureSettings, frozen=True, tag="waveform"):
    scale_free = True

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        return lambda windows: {"signal": zscore(windows).astype(np.float32)}
