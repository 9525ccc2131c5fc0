"""Whether FusedNeXt's projections should be int8: `python -m benchmarks.int8`

A network is trained briefly on eight people of EEGMAT, at the full map size, and run on four more.
"""

import os
from pathlib import Path

import numpy as np
import onnx
import torch
from msgspec.structs import replace
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from benchmarks.measure import medians, run_parts
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen_models.export import export_onnx
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.dataset import prepare
from rtscreen_offline.fit import fit
from rtscreen_offline.recipe import load_recipe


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


def projections(folder):
    """The time of one window, and how far the scores of held-out windows move."""
    torch.set_num_threads(1)
    recipe = load_recipe("anxiety", 1)
    recipe = replace(recipe, fitting=replace(recipe.fitting, batch=8, learning_rate=1e-4))
    cohort = load_cohort(Path(os.environ["RTSCREEN_DATA"], "eegmat"), ("workload",))
    takes = prepare(cohort, recipe).takes
    network, shapes = fit(recipe, takes[:16], (), 0).network, takes[0].facts.shapes
    graphs = (export_onnx(network, shapes), quantised(network, shapes, folder))
    engines = list(map(OnnxRuntime, graphs))
    windows = [
        t.draw({"powers": t.read(i, 1)["powers"]}) for t in takes[16:24] for i in range(len(t))
    ]
    exact, rough = (np.ravel([e.run(w)["scores"] for w in windows]) for e in engines)
    moved = np.abs(exact - rough)
    print(
        f"  {len(moved)} windows, scored {exact.min():.2f} to {exact.max():.2f}, move by up to "
        f"{moved.max():.3f}; {np.sum(moved > 0.01)} by more than 0.01"
    )
    slow, fast = medians([lambda e=e: e.run(windows[0]) for e in engines], 30)
    print(f"  float32 {1e3 * slow:.1f} ms, int8 {1e3 * fast:.1f} ms")


if __name__ == "__main__":
    run_parts(projections)
