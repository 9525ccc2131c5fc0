"""FusedNeXt, the two grid networks and the residual MLP."""

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from rtscreen_models.layers.grouped_conv import Grouped
from rtscreen_models.settings import (
    CustomCnnSettings,
    FusedNextSettings,
    ParallelCnnSettings,
    ResidualMlpSettings,
)

MAPS = {"maps": (1, 3, 32, 32)}


def logits(network, inputs):
    tokens = network.encode(network.scale(inputs))[:, None]
    return network.decide(tokens, torch.ones(len(tokens), 1)).windows


def test_fusednext_has_the_papers_size_and_its_projections_the_papers_cost():
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        network = FusedNextSettings().build({"maps": (1, 3, 224, 224)}, 1).eval()
        network.encode({"maps": torch.empty(1, 1, 3, 224, 224)})
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(7.17e6, rel=0.02)
    counts = counter.get_flop_counts()
    projections = [sum(flops.values()) for name, flops in counts.items() if "paths.0.2" in name]
    assert sum(sorted(projections)[-8:]) == pytest.approx(1.85e9, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "shapes"),
    [
        (FusedNextSettings(1, "spatial-path"), {"maps": (2, 3, 32, 32)}),
        (FusedNextSettings(1, "channel-path"), MAPS),
        (CustomCnnSettings(), {"grids": (4, 1, 9, 9)}),
        (CustomCnnSettings(), {"grids": (4, 2, 18, 9)}),
        (ParallelCnnSettings(), {"grids": (4, 1, 1, 9, 9)}),
        (ParallelCnnSettings(), {"grids": (4, 2, 3, 9, 9)}),
        (ResidualMlpSettings(), {"spectra": (120,)}),
    ],
)
def test_every_parameter_takes_part_and_the_streamlined_twin_agrees(settings, shapes):
    torch.manual_seed(0)
    network = settings.build(shapes, 3)
    inputs = {name: torch.rand(4, *shape) for name, shape in shapes.items()}
    logits(network, inputs).square().sum().backward()
    assert [name for name, p in network.named_parameters() if p.grad is None] == []
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.2 * torch.randn_like(parameter) * (parameter.ndim == 1)
        # In float32, another order of sums moves these large logits more than a real fault might.
        inputs = {name: values.double() for name, values in inputs.items()}
        expected = logits(network.double().eval(), inputs)
        torch.testing.assert_close(logits(network.streamlined().double(), inputs), expected)
        torch.testing.assert_close(logits(network, inputs), expected, rtol=0, atol=0)


@pytest.mark.parametrize("shape", [(96, 96, 3), (192, 192, 3), (96, 384, 1), (384, 384, 3)])
def test_every_layout_of_a_grouped_convolution_gives_the_same_maps(shape):
    torch.manual_seed(0)
    grouped, maps = Grouped(*shape, 48), torch.randn(2, shape[0], 5, 5)
    expected = torch.nn.Conv2d.forward(grouped, maps)
    torch.testing.assert_close(grouped.train()(maps), expected)
    torch.testing.assert_close(grouped.widened().eval()(maps), expected)


def test_fused_bands_score_the_mean_of_their_own_networks():
    network = FusedNextSettings(1).build({"maps": (2, 3, 32, 32)}, 1).eval()
    maps = torch.rand(1, 2, 3, 32, 32)
    pairs = zip(network.bodies, network.heads, maps.unbind(1), strict=True)
    alone = torch.stack([head(body(band)).softmax(-1) for body, head, band in pairs])
    torch.testing.assert_close(logits(network, {"maps": maps}).softmax(-1)[:, 0, 0], alone.mean(0))
