"""Building a bundle's TensorRT engine ahead of time."""

from pathlib import Path

from rtscreen.bundle.archive import read_bundle
from rtscreen.engines.choice import (
    AUTO,
    ONNX_RUNTIME,
    TENSORRT,
    TENSORRT_RTX,
    has_driver,
    installed_flavours,
    named_flavour,
)
from rtscreen.engines.tensorrt.build import kept_plan
from rtscreen.errors import UserError
from rtscreen.scoring.model import checked_tensorrt
from rtscreen.values import Value


class Compiled(Value, frozen=True):
    model: str
    engine: str
    path: str
    checked_on: str | None  # the GPU on which it reproduced the reference outputs


def compile(
    model: str | Path = "depression", out: str | Path | None = None, engine: str = AUTO
) -> Compiled:
    """Build into `out`, or else into the cache, where sessions look. With a GPU, check it too."""
    bundle, folder = read_bundle(model), None if out is None else Path(out)
    if engine.lower() == ONNX_RUNTIME:
        raise UserError(f"{ONNX_RUNTIME} needs no compiling. Choose {TENSORRT} or {TENSORRT_RTX}.")
    if engine.lower() == AUTO:
        libraries = [flavour.library for flavour in installed_flavours()]
        engine = TENSORRT if TENSORRT in libraries and has_driver() else TENSORRT_RTX
    flavour = named_flavour(engine)
    if has_driver():
        from rtscreen.engines.tensorrt.cuda import Gpu

        gpu = Gpu()
        checked_tensorrt(bundle, flavour, folder)
    elif flavour.library == TENSORRT:
        raise UserError(
            f"{TENSORRT} builds only on the GPU that will run the engine, and this machine has "
            f"none. {TENSORRT_RTX} builds without one."
        )
    else:
        gpu = None
    path = kept_plan(bundle.graph, flavour, gpu, folder)
    return Compiled(bundle.name, flavour.name, str(path), gpu.name if gpu else None)
