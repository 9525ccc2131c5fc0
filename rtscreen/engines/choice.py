"""What `--engine` names, and what `auto` can try on this machine."""

import ctypes
import sys
from importlib.util import find_spec
from typing import NamedTuple

from rtscreen.errors import UserError

AUTO, ONNX_RUNTIME = "auto", "onnxruntime"
TENSORRT, TENSORRT_RTX = "tensorrt", "tensorrt-rtx"  # each is also the name of its extra
FLOAT32, FLOAT16 = "float32", "float16"


class Flavour(NamedTuple):
    """One of the two TensorRT libraries, at one precision."""

    library: str
    precision: str = FLOAT32

    @property
    def name(self) -> str:
        return self.library if self.precision == FLOAT32 else f"{self.library}:{self.precision}"

    @property
    def module(self) -> str:
        return self.library.replace("-", "_")


_FLAVOURS = [Flavour(lib, bits) for lib in (TENSORRT, TENSORRT_RTX) for bits in (FLOAT32, FLOAT16)]


def named_flavour(engine: str) -> Flavour:
    for flavour in _FLAVOURS:
        if engine.lower() in (flavour.name, ":".join(flavour)):
            if not (find_spec(flavour.module) and find_spec("cuda") and find_spec("cuda.bindings")):
                raise UserError(
                    f"the engine {flavour.library} is not installed. In rtscreen's folder, run: "
                    f'pip install ".[{flavour.library}]". Or use --engine {ONNX_RUNTIME}.'
                )
            return flavour
    names = ", ".join([AUTO, ONNX_RUNTIME, *(flavour.name for flavour in _FLAVOURS)])
    raise UserError(f"there is no engine {engine}. Choose one of: {names}.")


def installed_flavours() -> list[Flavour]:
    """List the installed float32 flavours, without importing TensorRT."""
    return [f for f in _FLAVOURS if f.precision == FLOAT32 and find_spec(f.module)]


def has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
