"""Any module that maps one window's input to logits, as a network without context."""

from torch import Tensor, nn

from rtscreen.errors import UserError
from rtscreen_models.network import Inputs, Logits, Network
from rtscreen_models.settings import Shapes


def main_input(shapes: Shapes) -> str:
    """Names the first input: a recipe lists its signal or picture before any descriptors."""
    return next(iter(shapes))


class Plain(Network):
    """Wraps a module that gives one or two logits for each target."""

    def __init__(self, module: nn.Module, shapes: Shapes, targets: int) -> None:
        name = main_input(shapes)
        # A waveform comes z-scored. A picture is standardised plane by plane, a vector by value.
        shape = (*shapes[name][:-2], 1, 1) if len(shapes[name]) > 1 else shapes[name]
        super().__init__(1, None if name == "signal" else {name: shape})
        self.module, self.input, self.targets = module, name, targets

    def encode(self, inputs: Inputs) -> Tensor:
        logits = self.module(inputs[self.input])
        return logits.reshape(logits.shape[0], -1)

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        if tokens.shape[-1] == self.targets:
            return Logits(nn.functional.pad(tokens[..., None], (1, 0)))
        if tokens.shape[-1] != 2 * self.targets:
            raise UserError(
                f"{type(self.module).__name__} gives {tokens.shape[-1]} values to a window. It "
                f"should give {self.targets} or {2 * self.targets} logits."
            )
        return Logits(tokens.unflatten(-1, (-1, 2)))
