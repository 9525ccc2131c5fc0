"""ONNX Runtime, on one CPU thread."""

from collections.abc import Mapping

import onnxruntime

from rtscreen.engines.choice import ONNX_RUNTIME
from rtscreen.errors import UserError
from rtscreen.values import Array


class OnnxRuntime:
    name = ONNX_RUNTIME
    tolerance = 1e-4

    def __init__(self, graph: bytes) -> None:
        onnxruntime.disable_telemetry_events()  # Windows' own; rtscreen/__init__.py stops the rest
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # its exceptions share no narrower base
            raise UserError(f"ONNX Runtime cannot load the model's graph: {error}") from error
        self.shapes: Mapping[str, tuple[int, ...]] = {
            item.name: tuple(item.shape) for item in self._session.get_inputs()
        }
        self._outputs = [item.name for item in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
