"""The networks, in torch, and their export to ONNX."""

from typing import TypeAlias

from rtscreen_models.baselines import AnyBaseline
from rtscreen_models.fsc_bimamba import FscBiMambaSettings
from rtscreen_models.fusednext import FusedNextSettings
from rtscreen_models.grid_cnns import CustomCnnSettings, ParallelCnnSettings
from rtscreen_models.residual_mlp import ResidualMlpSettings

# A new architecture joins this union.
AnyNetwork: TypeAlias = (
    FscBiMambaSettings
    | FusedNextSettings
    | CustomCnnSettings
    | ParallelCnnSettings
    | ResidualMlpSettings
    | AnyBaseline
)
