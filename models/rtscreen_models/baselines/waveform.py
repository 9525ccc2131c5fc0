"""Networks for a waveform, (windows, electrodes, samples).

A picture is read as one: its planes as the electrodes, and its cells in a row as the samples.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from rtscreen.errors import UserError
from rtscreen_models.baselines.adapter import Plain, main_input
from rtscreen_models.network import Network
from rtscreen_models.settings import Shapes, WaveformNetSettings

MIN_SAMPLES = 81


def _temporal(inputs: int, outputs: int, kernel: int, groups: int = 1) -> nn.Module:
    return nn.Conv2d(
        inputs, outputs, (1, kernel), padding=(0, kernel // 2), groups=groups, bias=False
    )


def _spatial(inputs: int, outputs: int, electrodes: int, groups: int = 1) -> list[nn.Module]:
    mix = nn.Conv2d(inputs, outputs, (electrodes, 1), groups=groups, bias=False)
    return [mix, nn.BatchNorm2d(outputs)]


def _head(width: int, outputs: int) -> list[nn.Module]:
    return [nn.Dropout(0.5), nn.Flatten(), nn.Linear(width, outputs)]


class _Apply(nn.Module):
    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, values: Tensor) -> Tensor:
        return self.function(values)


def _steps() -> nn.Module:
    """(windows, width, 1, steps) to (windows, steps, width)."""
    return _Apply(lambda values: values.flatten(1, 2).transpose(1, 2))


def _pooling(samples: int) -> tuple[nn.Module, int]:
    """ShallowConvNet's 75 samples in steps of 15, or less for a short input; and their count."""
    stride = min(15, samples // 20)
    return nn.AvgPool2d((1, 5 * stride), (1, stride)), samples // stride - 4


def eegnet(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """EEGNet-8,2 (Lawhern and others, 2018), without its limits on the weights' norms."""
    return [
        _temporal(1, 8, min(125, samples // 4 | 1)),
        nn.BatchNorm2d(8),
        *_spatial(8, 16, electrodes, groups=8),
        *(nn.ELU(), nn.AvgPool2d((1, 4)), nn.Dropout(0.5)),
        _temporal(16, 16, 15, groups=16),
        _temporal(16, 16, 1),
        *(nn.BatchNorm2d(16), nn.ELU(), nn.AvgPool2d((1, 8))),
        *_head(16 * (samples // 32), outputs),
    ]


def deep_convnet(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """Schirrmeister and others, 2017; padded, so that a 2 s window is long enough."""
    layers = [_temporal(1, 25, 11), *_spatial(25, 25, electrodes), nn.ELU(), nn.MaxPool2d((1, 3))]
    for width in (50, 100, 200):
        layers += [nn.Dropout(0.5), _temporal(width // 2, width, 11), nn.BatchNorm2d(width)]
        layers += [nn.ELU(), nn.MaxPool2d((1, 3))]
    return layers + _head(200 * (samples // 81), outputs)


def shallow_convnet(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """Schirrmeister and others, 2017: log band power, with learnt filters."""
    pool, steps = _pooling(samples)
    return [
        _temporal(1, 40, 25),
        *_spatial(40, 40, electrodes),
        *(_Apply(torch.square), pool, _Apply(lambda power: power.clamp(min=1e-6).log())),
        *_head(40 * steps, outputs),
    ]


def conformer(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """EEG Conformer (Song and others, 2023), with a linear head."""
    pool, steps = _pooling(samples)
    attention = [
        nn.TransformerEncoderLayer(40, 10, 160, 0.5, "gelu", batch_first=True, norm_first=True)
        for _ in range(6)
    ]
    return [
        _temporal(1, 40, 25),
        *_spatial(40, 40, electrodes),
        *(nn.ELU(), pool, nn.Dropout(0.5), _temporal(40, 40, 1), _steps(), *attention),
        *_head(40 * steps, outputs),
    ]


def deprnet(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """After Seal and others, 2021: five convolutions along time, then three dense layers."""
    layers, before = [], 1
    for width, kernel in ((128, 5), (64, 5), (64, 5), (32, 3), (32, 3)):
        layers += [_temporal(before, width, kernel), nn.BatchNorm2d(width)]
        layers += [nn.MaxPool2d((1, 2)), nn.ReLU()]
        before = width
    dense = (nn.Linear(32 * electrodes * (samples // 32), 16), nn.ELU(), nn.Linear(16, 8), nn.ELU())
    return [*layers, nn.Flatten(), *dense, nn.Linear(8, outputs)]


class _Attended(nn.Module):
    """A recurrent layer's states, averaged by learnt attention."""

    def __init__(self, recurrent: nn.RNNBase, width: int) -> None:
        super().__init__()
        self.recurrent, self.attention = recurrent, nn.Linear(width, 1)

    def forward(self, steps: Tensor) -> Tensor:
        states, _ = self.recurrent(steps)
        return (self.attention(states.tanh()).softmax(1) * states).sum(1)


def cnn_gru(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """Our reading of 1D-CNN-GRU-ATTN, whose widths the depression paper does not give."""
    return [
        nn.Conv2d(1, 32, (electrodes, 7), padding=(0, 3), bias=False),
        *(nn.BatchNorm2d(32), nn.MaxPool2d((1, 4)), nn.ReLU()),
        _temporal(32, 64, 5),
        *(nn.BatchNorm2d(64), nn.MaxPool2d((1, 4)), nn.ReLU(), _steps()),
        _Attended(nn.GRU(64, 128, batch_first=True), 128),
        *_head(128, outputs),
    ]


def bilstm(electrodes: int, samples: int, outputs: int) -> list[nn.Module]:
    """Over patches of ten samples. Attention stands in for the dynamic routing of the original."""
    return [
        nn.Conv2d(1, 32, (electrodes, 10), (1, 10)),
        _steps(),
        _Attended(nn.LSTM(32, 64, batch_first=True, bidirectional=True), 128),
        *_head(128, outputs),
    ]


LAYERS = {
    "eegnet": eegnet,
    "deep-convnet": deep_convnet,
    "shallow-convnet": shallow_convnet,
    "conformer": conformer,
    "deprnet": deprnet,
    "cnn-gru": cnn_gru,
    "bilstm": bilstm,
}


def waveform_net(settings: WaveformNetSettings, shapes: Shapes, targets: int) -> Network:
    shape = shapes[main_input(shapes)]
    samples = math.prod(shape[-2:]) if len(shape) > 2 else shape[-1]
    if samples < MIN_SAMPLES:
        raise UserError(f"{settings.name} needs at least {MIN_SAMPLES} samples, not {samples}.")
    electrodes = math.prod(shape) // samples
    as_image = _Apply(lambda values: values.reshape(-1, 1, electrodes, samples))
    layers = LAYERS[settings.name](electrodes, samples, 2 * targets)
    return Plain(nn.Sequential(as_image, *layers), shapes, targets)
