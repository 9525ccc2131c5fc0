"""The networks, in torch, and their export to ONNX."""

from typing import TypeAlias

from rtscreen_models.baselines import AnyBaseline
from rtscreen_models.fsc_bimamba import FscBiMambaSettings

AnyNetwork: TypeAlias = FscBiMambaSettings | AnyBaseline  # a new architecture joins this union
