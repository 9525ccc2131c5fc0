"""The least time that a network's step could take on one core. Call it with one thread allowed."""

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.measure import medians


def _peak():
    """The core's operations a second, on a product of matrices that suits it."""
    left, right = np.ones((2, 1536, 1536), np.float32)
    return 2 * 1536**3 / min(medians([lambda: left @ right], 1)[0] for _ in range(8))


def _streaming(megabytes):
    """The seconds that it takes only to read so many weights."""
    weights, inputs = np.ones((round(megabytes * 500), 500), np.float32), np.ones(500, np.float32)
    return medians([lambda: weights @ inputs], 30)[0]


def print_floor(network, shapes, step_ms):
    """The network's alone: filters and features add to the true floor."""
    inputs = {name: torch.ones(shape) for name, shape in shapes.items()}
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        tokens = network.encode(inputs)[:, None].repeat(1, network.context, 1)
        network.decide(tokens, torch.ones(1, network.context))
    speed = _peak()
    arithmetic = 1e3 * counter.get_total_flops() / speed
    reading = 1e3 * _streaming(4e-6 * sum(p.numel() for p in network.parameters()))
    print(
        f"    at {speed / 1e9:.0f} GFLOP/s the network's arithmetic needs {arithmetic:.3f} ms, and "
        f"reading its weights {reading:.3f}: the step is {step_ms / max(arithmetic, reading):.1f} "
        "times its floor"
    )
