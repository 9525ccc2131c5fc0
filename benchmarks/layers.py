"""Compares each fast layer with its plain form, in whole networks on one thread."""

import copy
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.measure import medians
from rtscreen_models.export import export_onnx
from rtscreen_models.layers.grouped_conv import Grouped
from rtscreen_models.layers.tiled_conv import Widen
from rtscreen_models.network import Network
from rtscreen_offline.bundling.pack import input_shapes
from rtscreen_offline.parallel.job_context import perform
from rtscreen_offline.recipes.recipe import load_recipe


def report(what: str, fast: Callable[[], object], plain: Callable[[], object], rounds: int) -> None:
    medians([fast, plain], 1)
    ours, theirs = medians([fast, plain], rounds)
    print(f"{what}: {1000 * ours:.1f} ms, plain {1000 * theirs:.1f} ms, {theirs / ours:.2f} times")


def training(name: str, layer: type[nn.Module], windows: int) -> None:
    """A layer in evaluation mode takes its plain form."""
    recipe = load_recipe(name)
    shapes = input_shapes(recipe)
    fast = recipe.network.build(shapes, 1).train()
    plain = copy.deepcopy(fast)
    for module in plain.modules():
        module.training = not isinstance(module, layer)
    inputs: dict[str, Tensor] = {key: torch.rand(windows, *shape) for key, shape in shapes.items()}

    def step(network: Network) -> Callable[[], object]:
        return lambda: torch.autograd.backward(network.encode(inputs).square().mean())

    report(f"{layer.__name__}, training {name} on {windows} windows", step(fast), step(plain), 5)


def scoring(name: str) -> None:
    import onnxruntime  # after rtscreen, which turns its telemetry off

    recipe = load_recipe(name)
    shapes, options = input_shapes(recipe), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    inputs = {key: np.ones((1, *shape), np.float32) for key, shape in shapes.items()}

    def step() -> Callable[[], object]:
        onnx = export_onnx(recipe.network.build(shapes, 1), shapes)
        session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        return lambda: session.run(None, inputs)

    with patch.object(Grouped, "widened", lambda layer: layer):
        plain = step()
    report(f"Grouped, scoring one window of {name} in ONNX Runtime", step(), plain, 30)


def main() -> None:
    training("depression", Widen, 192)  # the windows of a typical batch
    training("anxiety", Grouped, 8)
    scoring("anxiety")


if __name__ == "__main__":
    print("With the allocator untuned, as it is without glibc:")
    training("depression", Widen, 192)
    print("Within a job, as the commands run:")
    perform(main, 0, lambda: None)
