"""Features: pure functions of finished windows, batched, shared by training and the bedside."""

from typing import TypeAlias

from rtscreen.features.frontal import Frontal
from rtscreen.features.grids import BandGrids
from rtscreen.features.scalp import ScalpMaps, ScalpPowers
from rtscreen.features.spectra import Spectra
from rtscreen.features.tangent import BandCovariances
from rtscreen.features.waveform import Waveform

# A new set of features joins this union.
AnyFeatures: TypeAlias = (
    Frontal | ScalpMaps | ScalpPowers | BandGrids | Spectra | Waveform | BandCovariances
)
