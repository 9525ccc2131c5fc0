"""Whether FusedNeXt's projections should be int8: `python -m benchmarks.int8 [PART]...`"""

import os
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from benchmarks.measure import medians, run_parts
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen_models.export import export_onnx
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.fitting.network import fit
from rtscreen_offline.recipes.recipe import load_recipe


class Product(nn.Module):
    """A 1 x 1 convolution as a product of matrices, for which ONNX Runtime's int8 is the faster."""

    def __init__(self, conv):
        super().__init__()
        self.weight, self.bias = nn.Parameter(conv.weight.flatten(1).T.contiguous()), conv.bias

    def forward(self, maps):
        return (maps.permute(0, 2, 3, 1) @ self.weight + self.bias).permute(0, 3, 1, 2)


def quantised(network, shapes, folder):
    twin = network.streamlined()
    for module in list(twin.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Conv2d and child.kernel_size == (1, 1):
                setattr(module, name, Product(child))
    twin.streamlined = lambda: twin
    model = onnx.load_from_string(export_onnx(twin, shapes))
    model.graph.ClearField("value_info")
    # Without VNNI, 8-bit weights overflow the processor's sums, so they get seven.
    options = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
    quantize_dynamic(model, folder / "int8.onnx", ["MatMul"], **options)
    return (folder / "int8.onnx").read_bytes()


def engines(network, shapes, folder):
    return OnnxRuntime(export_onnx(network, shapes)), OnnxRuntime(
        quantised(network, shapes, folder)
    )


def speed(folder):
    """The network alone, on one 224 px map."""
    shapes = {"maps": (1, 3, 224, 224)}
    pair = engines(load_recipe("anxiety").network.build(shapes, 1).eval(), shapes, folder)
    window = {"maps": np.random.default_rng(0).random((1, *shapes["maps"]), np.float32)}
    slow, fast = medians([lambda e=e: e.run(window) for e in pair], 30)
    print(f"  float32 {1e3 * slow:.1f} ms, int8 {1e3 * fast:.1f} ms")


def scores(folder):
    """anxiety-small, trained on 12 people of EEGMAT and run on the other 12."""
    recipe = load_recipe("anxiety-small")
    cohort = load_cohort(Path(os.environ["RTSCREEN_DATA"], "eegmat"), ("workload",))
    recordings = prepare(cohort, recipe).recordings
    pair = engines(fit(recipe, recordings[:24], (), 0).network, recordings[0].info.shapes, folder)
    windows = [
        t.draw({"powers": t.read(i, 1)["powers"]}) for t in recordings[24:] for i in range(len(t))
    ]
    exact, rough = (np.ravel([engine.run(w)["scores"] for w in windows]) for engine in pair)
    moved = np.abs(exact - rough)
    print(
        f"  {len(moved)} windows, scored {exact.min():.2f} to {exact.max():.2f}, move by up to "
        f"{moved.max():.3f}; {np.sum(moved > 0.01)} by more than 0.01"
    )


if __name__ == "__main__":
    run_parts(speed, scores)
