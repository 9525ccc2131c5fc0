"""The protocol of a network: encode each window once, then decide over a block of tokens."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from rtscreen.errors import UserError
from rtscreen_models.settings import Shapes

Inputs: TypeAlias = dict[str, Tensor]


class Logits(NamedTuple):
    windows: Tensor  # (blocks, context, targets, 2)
    block: Tensor | None = None  # (blocks, targets, 2), from an auxiliary head
    # (blocks, votes, targets, 2), where a window's score is the mean of those of its frames or
    # bands. Each is then trained on its own loss.
    votes: Tensor | None = None


def voted(votes: Tensor) -> Logits:
    """Scores a window by the mean probability of its frames or bands."""
    return Logits(votes.softmax(-1).mean(1, keepdim=True).clamp(min=1e-12).log(), votes=votes)


class Scaler(nn.Module):
    """Standardises an input by statistics of the training windows alone."""

    mean: Tensor
    scale: Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        """`shape` is the input's, with 1 along each axis that shares its statistics."""
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("scale", torch.ones(shape))

    def fit(self, batches: Iterable[Tensor]) -> None:
        axes = [0, *(axis + 1 for axis, size in enumerate(self.mean.shape) if size == 1)]
        count, sums = 0, torch.zeros((2, *self.mean.shape), dtype=torch.float64)
        for batch in batches:
            values = batch.double()
            count += len(values)
            moments = [power.mean(axes, keepdim=True) for power in (values, values.square())]
            sums += len(values) * torch.cat(moments).cpu()
        mean, square = sums / count
        deviation = (square - mean.square()).clamp(min=0).sqrt()
        self.mean.copy_(mean)
        self.scale.copy_(torch.where(deviation > 1e-6, 1 / deviation, 1.0))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) * self.scale


class Network(nn.Module):
    """A block holds up to `context` consecutive windows, padded on the left."""

    def __init__(self, context: int = 1, scaled: Shapes | None = None) -> None:
        super().__init__()
        self.context = context
        self.scalers = nn.ModuleDict({name: Scaler(s) for name, s in (scaled or {}).items()})

    def scale(self, inputs: Inputs) -> Inputs:
        return inputs | {name: scaler(inputs[name]) for name, scaler in self.scalers.items()}

    def encode(self, inputs: Inputs) -> Tensor:
        """Turns scaled inputs, (windows, ...), into tokens, (windows, width)."""
        raise NotImplementedError

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        """Scores tokens, (blocks, context, width). The mask, (blocks, context), is 0 at padding."""
        raise NotImplementedError

    def streamlined(self) -> "Network":
        """Returns an equivalent network that is faster on a single window, for export."""
        return self


def shape_of(shapes: Shapes, name: str, axes: int, needed: str) -> tuple[int, ...]:
    """One input's shape, or an error that names the features that the network needs."""
    if len(shapes.get(name, ())) != axes:
        raise UserError(f"the recipe's network does not fit its features: it needs {needed}.")
    return shapes[name]
