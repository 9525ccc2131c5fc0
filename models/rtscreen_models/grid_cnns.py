"""The emotion networks: CustomCNN on SCM's grids, and ParallelCNN on BSM's."""

import copy
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from rtscreen_models.network import Inputs, Logits, Network, shape_of, voted
from rtscreen_models.settings import CustomCnnSettings, ParallelCnnSettings, Shapes

WIDTHS = (16, 32, 64, 128)
SHRINK = 2 * len(WIDTHS)  # cells that the unpadded convolutions take off each side's length
HIDDEN = 256


def _convolutions(
    measures: int, height: int, width: int, hidden: int, *, norm: bool
) -> nn.Sequential:
    layers = nn.Sequential()
    for narrow, wide in pairwise((measures, *WIDTHS)):
        layers.extend([nn.Conv2d(narrow, wide, 3), nn.ReLU(), *[nn.BatchNorm2d(wide)] * norm])
    flat = WIDTHS[-1] * (height - SHRINK) * (width - SHRINK)
    return layers.extend([nn.Flatten(), nn.Linear(flat, hidden), nn.ReLU()])


class FrameNetwork(Network):
    """It learns from each frame, as in the paper. A window's score is the mean of its frames'."""

    def __init__(self, shape: tuple[int, ...], width: int, targets: int) -> None:
        super().__init__(scaled={"grids": (1, *shape[1:])})  # (1)
        self.frames = shape[0]
        self.classifier = nn.Linear(width, 2 * targets)

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        frames = tokens.reshape(len(tokens), self.frames, -1)
        return voted(self.classifier(frames).unflatten(-1, (-1, 2)))


class CustomCnn(FrameNetwork):
    def __init__(self, settings: CustomCnnSettings, shapes: Shapes, targets: int) -> None:
        shape = shape_of(shapes, "grids", 4, 'band-grids with arrangement = "scm"')
        super().__init__(shape, HIDDEN, targets)
        _, measures, height, width = shape
        self.body = _convolutions(measures, height, width, HIDDEN, norm=False)

    def encode(self, inputs: Inputs) -> Tensor:
        return self.body(inputs["grids"].flatten(0, 1)).reshape(-1, self.frames * HIDDEN)  # (9)


class ParallelCnn(FrameNetwork):
    def __init__(self, settings: ParallelCnnSettings, shapes: Shapes, targets: int) -> None:
        shape = shape_of(shapes, "grids", 5, 'band-grids with arrangement = "bsm"')
        _, bands, measures, height, width = shape
        super().__init__(shape, bands * HIDDEN, targets)
        self.branches = nn.ModuleList(
            _convolutions(measures, height, width, 2 * HIDDEN, norm=True).extend(
                [nn.Dropout(settings.dropout), nn.Linear(2 * HIDDEN, HIDDEN), nn.ReLU()]
            )
            for _ in range(bands)
        )

    def encode(self, inputs: Inputs) -> Tensor:
        bands = inputs["grids"].flatten(0, 1).unbind(1)
        encoded = [branch(band) for branch, band in zip(self.branches, bands, strict=True)]
        return torch.cat(encoded, 1).reshape(len(inputs["grids"]), -1)  # (11)

    def streamlined(self) -> Network:
        twin = copy.deepcopy(self)
        twin.branches = nn.ModuleList(map(_folded, twin.branches))
        return twin.eval()


@torch.no_grad()
def _folded(branch: Any) -> nn.Sequential:
    """Each normalisation moves into the next layer's weights; without padding that is exact."""
    layers: list[Any] = []
    norm: Any = None
    for layer in branch:
        if isinstance(layer, nn.BatchNorm2d):
            norm = layer
            continue
        if norm is not None and isinstance(layer, nn.Conv2d | nn.Linear):
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            weight = layer.weight.view(len(layer.weight), len(gain), -1)
            layer.bias += weight.sum(2) @ (norm.bias - gain * norm.running_mean)
            weight *= gain[:, None]
            norm = None
        layers.append(layer)
    # The last convolution covers its whole input, so it is a plain product of matrices.
    place = max(i for i, layer in enumerate(layers) if isinstance(layer, nn.Conv2d))
    dense = nn.Linear(layers[place].weight[0].numel(), WIDTHS[-1])
    dense.weight.data, dense.bias = layers[place].weight.flatten(1), layers[place].bias
    return nn.Sequential(*layers[:place], nn.Flatten(), dense, *layers[place + 1 :])
