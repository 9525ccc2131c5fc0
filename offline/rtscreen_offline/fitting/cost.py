"""Measures a network's size, arithmetic and latency."""

import time

from rtscreen.values import Value
from rtscreen_models.settings import Shapes
from rtscreen_offline.recipes.recipe import Recipe

ROUNDS = 7


class Cost(Value, frozen=True):
    parameters: int  # trainable
    flops: int  # for one window, in convolutions and matrix products: two to a multiply-add
    latency_ms: float  # for one window, in torch on one CPU thread; the best of ROUNDS


def cost(recipe: Recipe, shapes: Shapes) -> Cost:
    import torch  # here, so that results and reports can name `Cost` without it
    from torch.utils.flop_counter import FlopCounterMode

    network = recipe.network.build(shapes, len(recipe.targets)).eval()
    inputs = {name: torch.randn(1, *shape) for name, shape in shapes.items()}

    def step() -> None:
        tokens = network.encode(network.scale(inputs))[:, None].expand(-1, network.context, -1)
        network.decide(tokens, torch.ones(1, network.context))

    # With gradients on and oneDNN off, torch fuses no layers into kernels that it cannot count.
    mkldnn = torch.backends.mkldnn
    with mkldnn.flags(enabled=False, allow_tf32=None), FlopCounterMode(display=False) as counter:
        step()
    seconds = []
    with torch.no_grad():
        for _ in range(ROUNDS):
            start = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - start)
    size = sum(values.numel() for values in network.parameters() if values.requires_grad)
    return Cost(size, counter.get_total_flops(), 1000 * min(seconds))
