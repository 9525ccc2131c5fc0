"""Features: pure functions of finished windows, batched, shared by training and the bedside."""

from typing import TypeAlias

from rtscreen.features.frontal import Frontal
from rtscreen.features.waveform import Waveform

AnyFeatures: TypeAlias = Frontal | Waveform  # a new set of features joins this union
