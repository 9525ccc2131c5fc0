"""The networks, in torch, and their export to ONNX. Their settings load without torch."""

from typing import TypeAlias

from rtscreen_models import settings
from rtscreen_models.baselines.user_module import ImportedSettings

# A new architecture joins this union.
AnyNetwork: TypeAlias = (
    settings.FscBiMambaSettings
    | settings.FusedNextSettings
    | settings.CustomCnnSettings
    | settings.ParallelCnnSettings
    | settings.ResidualMlpSettings
    | settings.PictureNetSettings
    | settings.WaveformNetSettings
    | settings.CovarianceSettings
    | settings.ClassicalSettings
    | ImportedSettings
)
