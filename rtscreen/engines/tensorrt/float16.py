"""A graph in float16. TensorRT has no switch for that: it follows the types in the graph.

The converter is not part of ONNX Runtime's stable interface, so the TensorRT extras pin its
version. onnxconverter-common's converter makes a depression graph that does not load.
"""

import warnings

import onnx
from onnxruntime.transformers.float16 import DEFAULT_OP_BLOCK_LIST, convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

# Sums, squares and exponentials leave float16's range, and an epsilon falls below it.
FULL_PRECISION = ["LayerNormalization", "ReduceMean", "ReduceSum", "ReduceL2", "Pow", "Sqrt", "Exp"]


def halved(graph: bytes) -> bytes:
    """Convert a graph to float16. Its inputs and outputs stay float32."""
    with warnings.catch_warnings(action="ignore"):
        model = convert_float_to_float16(
            onnx.load_from_string(graph),
            keep_io_types=True,
            op_block_list=DEFAULT_OP_BLOCK_LIST + FULL_PRECISION,
        )
    OnnxModel.graph_topological_sort(model.graph)  # the converter appends its casts at the end
    return model.SerializeToString()
