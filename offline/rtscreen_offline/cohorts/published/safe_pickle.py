"""Reads arrays of numbers from a pickle without running any code, not even numpy's."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from rtscreen.errors import UserError
from rtscreen.values import Array

NUMPY = ("numpy", "numpy.core.multiarray", "numpy._core.multiarray")
RECORDED = {(module, name) for module in NUMPY for name in ("_reconstruct", "ndarray", "dtype")}
RECORDED.add(("_codecs", "encode"))  # how Python 3 writes bytes for Python 2
NUMBERS = ("f4", "f8", "i4", "i8")


class _Call:
    """Notes a call that the pickle asks for, in place of making it."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in RECORDED:
            raise UserError(f"it would run the code {module}.{name}. Use the .mat release.")
        return type("Call", (_Call,), {})  # a pickle can set attributes on what it is given


def read_arrays(file: Path) -> dict[str, Array]:
    with file.open("rb") as stream:
        calls = _Reader(stream, encoding="latin1").load()
    return {name: _array(*call.state[1:]) for name, call in calls.items()}


def _array(shape: tuple[int, ...], dtype: _Call, fortran: bool, data: Any) -> Array:
    if dtype.arguments[0] not in NUMBERS:
        raise UserError("it holds an array of something other than numbers.")
    data = data.arguments[0] if isinstance(data, _Call) else data
    raw = data.encode("latin1") if isinstance(data, str) else data
    values = np.frombuffer(raw, (">" if dtype.state[1] == ">" else "<") + dtype.arguments[0])
    return values.reshape(shape, order="F" if fortran else "C")
