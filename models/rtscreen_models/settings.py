"""What a recipe can say about its network. Only `build` imports torch, which takes seconds."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, TypeAlias, get_args

from msgspec import Meta

from rtscreen.learning.covariance import PENALTY
from rtscreen.values import Value

if TYPE_CHECKING:
    from rtscreen_models.network import Network

Shapes: TypeAlias = Mapping[str, tuple[int, ...]]  # of each input, for one window
Dropout = Annotated[float, Meta(ge=0, lt=1)]
WaveformNet = Literal[
    "eegnet", "deep-convnet", "shallow-convnet", "conformer", "deprnet", "cnn-gru", "bilstm"
]
WAVEFORM_NETS: tuple[str, ...] = get_args(WaveformNet)
ClassicalModel = Literal["svm", "linear-svm", "logistic", "forest"]
CLASSICAL_MODELS: tuple[str, ...] = get_args(ClassicalModel)


class NetworkSettings(Value, frozen=True, tag_field="kind"):
    builder: ClassVar[str]  # module:name in this package, called with (settings, shapes, targets)
    uses_torch: ClassVar[bool] = True  # if not, it is fitted in one go, and has no `builder`

    def build(self, shapes: Shapes, targets: int) -> "Network":
        return resolve_name(f"rtscreen_models.{self.builder}")(self, shapes, targets)


class FscBiMambaSettings(NetworkSettings, frozen=True, tag="fsc-bimamba"):
    builder = "fsc_bimamba:FscBiMamba"
    context: Annotated[int, Meta(ge=1, le=64)] = 8
    dropout: Dropout = 0.2
    standardise: bool = False  # each input by its training statistics, in place of FSDE's norm
    without: Literal["tfme", "fsde", "adtf", "bimamba"] | None = None  # the paper's ablations


class FusedNextSettings(NetworkSettings, frozen=True, tag="fusednext"):
    builder = "fusednext:FusedNext"
    expansion: Annotated[int, Meta(ge=1, le=8)] = 4
    without: Literal["spatial-path", "channel-path"] | None = None  # the paper's ablations


class CustomCnnSettings(NetworkSettings, frozen=True, tag="custom-cnn"):
    builder = "grid_cnns:CustomCnn"


class ParallelCnnSettings(NetworkSettings, frozen=True, tag="parallel-cnn"):
    builder = "grid_cnns:ParallelCnn"
    dropout: Dropout = 0.5


class ResidualMlpSettings(NetworkSettings, frozen=True, tag="residual-mlp"):
    builder = "residual_mlp:ResidualMlp"
    dropout: Dropout = 0.3


class PictureNetSettings(NetworkSettings, frozen=True, tag="picture-net"):
    builder = "baselines.picture:picture_net"
    name: Literal["shallow-cnn", "resnet-18", "mobilenet-v2", "convnext-tiny"]


class WaveformNetSettings(NetworkSettings, frozen=True, tag="waveform-net"):
    builder = "baselines.waveform:waveform_net"
    name: WaveformNet


class CovarianceSettings(NetworkSettings, frozen=True, tag="covariance"):
    uses_torch = False
    penalty: Annotated[float, Meta(gt=0)] = PENALTY  # on the weights of standardised features


class ClassicalSettings(NetworkSettings, frozen=True, tag="classical"):
    uses_torch = False
    name: ClassicalModel  # from scikit-learn
