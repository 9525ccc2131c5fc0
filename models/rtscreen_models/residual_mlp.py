"""The deep residual MLP, the fatigue network."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from rtscreen_models.network import Inputs, Logits, Network, shape_of
from rtscreen_models.settings import ResidualMlpSettings, Shapes

WIDTHS = (512, 256, 128)
BLOCKS = 3


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs)]


class Residual(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.path = nn.Sequential(*_dense(width, width), nn.ReLU(), *_dense(width, width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, values: Tensor) -> Tensor:
        return self.dropout((values + self.path(values)).relu())


class ResidualMlp(Network):
    def __init__(self, settings: ResidualMlpSettings, shapes: Shapes, targets: int) -> None:
        (values,) = shape_of(shapes, "spectra", 1, "spectra")
        # Batch normalisation's running variance starts at 1, and takes long to reach 1e-4 or 1e4.
        super().__init__(scaled={"spectra": (values,)})
        self.body = nn.Sequential(nn.BatchNorm1d(values), nn.Linear(values, WIDTHS[0]))
        self.body.extend(Residual(WIDTHS[0], settings.dropout) for _ in range(BLOCKS))
        for wide, narrow in pairwise(WIDTHS):
            self.body.extend([*_dense(wide, narrow), nn.ReLU(), nn.Dropout(settings.dropout)])
        self.heads = nn.Linear(WIDTHS[-1], targets)

    def encode(self, inputs: Inputs) -> Tensor:
        return self.body(inputs["spectra"])

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        logits = self.heads(tokens)  # one sigmoid to a target: a softmax against zero
        return Logits(torch.stack((torch.zeros_like(logits), logits), dim=-1))
