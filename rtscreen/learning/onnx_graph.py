"""Wraps ONNX nodes as the graph of a bundle without context."""

from collections.abc import Mapping, Sequence

from onnx import NodeProto, TensorProto, helper, numpy_helper

from rtscreen.engines.engine import SCORES
from rtscreen.values import Array

OPSETS = {"": 20, "ai.onnx.ml": 3}
IR_VERSION = 9  # the oldest that has those, so that an older ONNX Runtime reads it too


def serialised(
    nodes: Sequence[NodeProto],
    shapes: Mapping[str, tuple[int, ...]],
    targets: int,
    constants: Mapping[str, Array],
) -> bytes:
    """`shapes` are those of one window's inputs. The nodes must make `scores`, (1, targets)."""
    value, real = helper.make_tensor_value_info, TensorProto.FLOAT
    graph = helper.make_graph(
        nodes,
        "step",
        [value(name, real, (1, *shape)) for name, shape in shapes.items()],
        [value(SCORES, real, (1, targets))],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    used = sorted({node.domain for node in nodes})
    opsets = [helper.make_opsetid(domain, OPSETS[domain]) for domain in used]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()
