"""Stands in for TensorRT where there is no GPU: ONNX Runtime, working on the given addresses.

A test holds its classes and methods to those of the real bindings.
"""

import ctypes
import os
import time
from enum import IntEnum

import numpy as np
import onnxruntime

__version__ = "1"
float32 = "tensor(float)"
BuilderFlag = IntEnum("BuilderFlag", ["TF32"])
NetworkDefinitionCreationFlag = IntEnum("NetworkDefinitionCreationFlag", ["STRONGLY_TYPED"])
TensorIOMode = IntEnum("TensorIOMode", ["INPUT", "OUTPUT"])
_MAGIC = b"plan"


class ILogger:
    pass


class IBuilderConfig:
    def clear_flag(self, flag):
        pass


class Builder:
    def __init__(self, logger):
        pass

    def create_network(self, flags):
        return bytearray()

    def create_builder_config(self):
        return IBuilderConfig()

    def build_serialized_network(self, network, config):
        return _MAGIC + network


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        self._network.extend(model)
        return True


class Runtime:
    def __init__(self, logger):
        pass

    def deserialize_cuda_engine(self, serialized_engine):
        whole = serialized_engine.startswith(_MAGIC)
        return ICudaEngine(serialized_engine.removeprefix(_MAGIC)) if whole else None


class ICudaEngine:
    def __init__(self, graph):
        self._session = session = onnxruntime.InferenceSession(graph)
        self._inputs = [tensor.name for tensor in session.get_inputs()]
        self._tensors = {t.name: t for t in session.get_inputs() + session.get_outputs()}

    @property
    def num_io_tensors(self):
        return len(self._tensors)

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_dtype(self, name):
        return self._tensors[name].type

    def get_tensor_shape(self, name):
        return self._tensors[name].shape

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if name in self._inputs else TensorIOMode.OUTPUT

    def create_execution_context(self):
        return IExecutionContext(self)


class IExecutionContext:
    def __init__(self, engine):
        self._engine, self._memory = engine, {}

    def set_tensor_address(self, name, memory):
        pointer = ctypes.cast(memory, ctypes.POINTER(ctypes.c_float))
        self._memory[name] = np.ctypeslib.as_array(pointer, self._engine.get_tensor_shape(name))
        return True

    def execute_async_v3(self, stream_handle):
        time.sleep(float(os.environ.get("PRETEND_SECONDS", 0)))
        inputs = {name: self._memory[name] for name in self._engine._inputs}
        outputs = [name for name in self._memory if name not in inputs]
        for name, values in zip(outputs, self._engine._session.run(outputs, inputs), strict=True):
            self._memory[name][...] = 0 if name == os.environ.get("PRETEND_LOST") else values
        return True
