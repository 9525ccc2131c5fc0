"""TensorRT and TensorRT for RTX, which share an interface."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtscreen.engines.choice import FLOAT16, FLOAT32, Flavour
from rtscreen.engines.tensorrt.build import kept_plan, library
from rtscreen.engines.tensorrt.cuda import Buffer, Gpu, Stream
from rtscreen.errors import UserError
from rtscreen.values import Array

TOLERANCES = {FLOAT32: 1e-3, FLOAT16: 1e-2}


class TensorRt:
    def __init__(self, graph: bytes, flavour: Flavour, folder: Path | None = None) -> None:
        """Its plan is kept in `folder`, or else in the cache."""
        self.name, self.tolerance = flavour.name, TOLERANCES[flavour.precision]
        self._gpu = Gpu()
        trt, logger = library(flavour.module)
        self._runtime = trt.Runtime(logger)
        for _ in range(2):  # a kept plan may be damaged
            plan = kept_plan(graph, flavour, self._gpu, folder)
            self._engine = engine = self._runtime.deserialize_cuda_engine(plan.read_bytes())
            if engine is not None:
                break
            plan.unlink(missing_ok=True)
        self._context: Any = None if engine is None else engine.create_execution_context()
        if self._context is None:
            raise UserError(f"{self.name} cannot load the model on the {self._gpu.name}.")
        self._inputs: dict[str, Buffer] = {}
        self._outputs: dict[str, Buffer] = {}
        for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
            if engine.get_tensor_dtype(name) != trt.float32:
                raise UserError(f"the graph's `{name}` is not float32.")
            taken = engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT
            buffer = Buffer(tuple(engine.get_tensor_shape(name)))
            (self._inputs if taken else self._outputs)[name] = buffer
            self._context.set_tensor_address(name, int(buffer.address))
        self._stream = Stream()
        self._lock = threading.Lock()  # sessions in one process may share a model
        self.shapes: Mapping[str, tuple[int, ...]] = {
            name: buffer.host.shape for name, buffer in self._inputs.items()
        }

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        with self._lock:
            self._gpu.enter()
            for name, buffer in self._inputs.items():
                buffer.host[...] = inputs[name].reshape(buffer.host.shape)
                buffer.upload(self._stream)
            if not self._context.execute_async_v3(int(self._stream.handle)):
                raise UserError(f"{self.name} failed to run on the {self._gpu.name}.")
            for buffer in self._outputs.values():
                buffer.download(self._stream)
            self._stream.wait()
            return {name: buffer.host.copy() for name, buffer in self._outputs.items()}
