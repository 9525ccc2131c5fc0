"""Features: pure functions of finished windows, batched, shared by training and the bedside."""

from typing import TypeAlias

from rtscreen.features.frontal import Frontal

AnyFeatures: TypeAlias = Frontal  # a new set of features joins this union
