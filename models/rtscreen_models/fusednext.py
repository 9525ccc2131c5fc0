"""FusedNeXt, the anxiety network. Numbers in brackets are the paper's equations."""

import copy
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from rtscreen_models.layers.grouped_conv import Grouped
from rtscreen_models.network import Inputs, Logits, Network, shape_of, voted
from rtscreen_models.settings import FusedNextSettings, Shapes

WIDTHS = (96, 192, 384, 768)
GROUPS = 48
DEPTH = 2


class Norm(nn.BatchNorm2d):
    """Batch normalisation whose running statistics start from the first batches.

    With torch's initial 0 and 1, a short training of so deep a network scores all windows alike.
    """

    _steps = 0

    def forward(self, maps: Tensor) -> Tensor:
        if self.training:
            self._steps += 1
            self.momentum = max(0.1, 1 / self._steps)
        return super().forward(maps)


class Fusion(nn.Module):
    """The sum of parallel paths, normalised."""

    def __init__(self, width: int, *paths: list[nn.Module]) -> None:
        super().__init__()
        self.paths = nn.ModuleList(nn.Sequential(*path) for path in paths if path)
        self.norm: nn.Module = Norm(width)

    def forward(self, maps: Tensor) -> Tensor:
        first, *others = (path(maps) for path in self.paths)
        return self.norm(sum(others, first))  # (7), (10)

    def fold(self) -> None:
        """Where every path ends in a convolution, the normalisation moves into their weights."""
        paths = [path for path in self.paths if isinstance(path, nn.Sequential)]
        norm: Any = self.norm
        if all(isinstance(path[-1], nn.Conv2d) for path in paths):
            for path in paths:
                path[-1] = fuse_conv_bn_eval(cast(nn.Conv2d, path[-1]), norm)
                norm.bias.data.zero_()  # the shift is added once
                norm.running_mean.zero_()
            self.norm = nn.Identity()


def _gelu() -> nn.Module:
    return nn.GELU("tanh")  # within 0.0005 of the form with erf, in 60% of its time


def _spatial(width: int, settings: FusedNextSettings) -> Fusion:
    depthwise = nn.Conv2d(width, width, 3, padding=1, groups=width)
    local = [depthwise, _gelu(), Grouped(width, width, 1, GROUPS)]  # (5)
    pointwise = [Grouped(width, width, 1, GROUPS), _gelu()]  # (6)
    return Fusion(width, local, [] if settings.without == "spatial-path" else pointwise)


def _channel(width: int, settings: FusedNextSettings) -> Fusion:
    wide = settings.expansion * width
    bottleneck = [Grouped(width, wide, 1, GROUPS), _gelu(), nn.Conv2d(wide, width, 1)]  # (8)
    context = [Grouped(width, width, 3, GROUPS), _gelu(), Grouped(width, width, 3, GROUPS)]  # (9)
    return Fusion(width, bottleneck, [] if settings.without == "channel-path" else context)


def _body(settings: FusedNextSettings) -> nn.Sequential:
    body = nn.Sequential(nn.Conv2d(3, WIDTHS[0], 4, 4), Norm(WIDTHS[0]), _gelu())  # (4)
    for width in WIDTHS:
        if width != WIDTHS[0]:
            body.append(Grouped(width // 2, width, 2, GROUPS, stride=2))  # (12)
        for _ in range(DEPTH):
            body.extend([_spatial(width, settings), _channel(width, settings)])  # (11)
    return body.extend([Norm(WIDTHS[-1]), nn.AdaptiveAvgPool2d(1), nn.Flatten()])  # (14)


class FusedNext(Network):
    """One network to a band, as in the paper. Several bands' scores are fused by their mean."""

    def __init__(self, settings: FusedNextSettings, shapes: Shapes, targets: int) -> None:
        super().__init__()
        bands = shape_of(shapes, "maps", 4, "scalp-maps")[0]
        self.bodies = nn.ModuleList(_body(settings) for _ in range(bands))
        self.heads = nn.ModuleList(nn.Linear(WIDTHS[-1], 2 * targets) for _ in range(bands))

    def encode(self, inputs: Inputs) -> Tensor:
        maps = (m.contiguous(memory_format=torch.channels_last) for m in inputs["maps"].unbind(1))
        return torch.cat([body(m) for body, m in zip(self.bodies, maps, strict=True)], dim=1)

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        pairs = zip(self.heads, tokens.split(WIDTHS[-1], dim=-1), strict=True)
        return voted(torch.cat([head(t) for head, t in pairs], 1).unflatten(-1, (-1, 2)))  # (15)

    def streamlined(self) -> Network:
        twin = copy.deepcopy(self)
        for body in twin.bodies:
            fusions: list[Any] = [part for part in body.children() if isinstance(part, Fusion)]
            for fusion in fusions:
                fusion.fold()
            # All after the last GELU is linear, so the mean can come before the last projection.
            bottleneck, *context = fusions[-1].paths
            bottleneck.insert(-1, nn.AdaptiveAvgPool2d(1))
            for path in context:
                path.append(nn.AdaptiveAvgPool2d(1))
        for module in list(twin.modules()):
            for name, child in module.named_children():
                if isinstance(child, Grouped):
                    setattr(module, name, child.widened())
        return twin.eval()
