"""A network as the ONNX graph that the bedside runs: one window in, the block's scores out."""

import logging
import warnings

import torch
from torch import Tensor, nn

from rtscreen.engines.engine import MASK, NEXT_TOKENS, SCORES, TOKENS
from rtscreen_models.network import Network
from rtscreen_models.settings import Shapes


class Step(nn.Module):
    """Encodes the new window, shifts its token into the block, and scores the block."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *values: Tensor) -> tuple[Tensor, ...]:
        inputs = dict(zip(self.names, values, strict=False))
        tokens = self.network.encode(self.network.scale(inputs))[:, None]
        state = values[len(self.names) :]
        mask = state[1] if state else tokens.new_ones(1, 1)
        if state:
            tokens = torch.cat((state[0][:, 1:], tokens), dim=1)
        scores = self.network.decide(tokens, mask).windows.softmax(-1)[0, ..., 1]
        return (scores, tokens) if state else (scores,)


def export_onnx(network: Network, shapes: Shapes) -> bytes:
    """Inputs: the features, then `tokens` and `mask` if there is context. Shapes are static."""
    network = network.cpu().eval().streamlined()
    example = {name: torch.zeros(1, *shape) for name, shape in shapes.items()}
    outputs = [SCORES]
    if network.context > 1:
        width = network.encode(network.scale(example)).shape[1]
        example[TOKENS] = torch.zeros(1, network.context, width)
        example[MASK] = torch.ones(1, network.context)
        outputs.append(NEXT_TOKENS)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists each absent torchvision op
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Step(network, list(shapes)).eval(),
            tuple(example.values()),
            input_names=list(example),
            output_names=outputs,
            opset_version=20,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes the source path of every node.
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")
    return model.SerializeToString()
