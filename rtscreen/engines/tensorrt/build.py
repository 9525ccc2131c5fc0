"""Building TensorRT's plans from ONNX graphs, and keeping them."""

import hashlib
import logging
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rtscreen.atomic import atomic_path
from rtscreen.engines.choice import FLOAT16, TENSORRT, Flavour
from rtscreen.errors import UserError
from rtscreen.user_dirs import cache_folder

if TYPE_CHECKING:
    from rtscreen.engines.tensorrt.cuda import Gpu

FORMAT = 1  # of what `build_plan` asks for: a new number retires the kept plans


class Library(NamedTuple):
    trt: Any
    logger: Any  # one to a process, and it must outlive all that TensorRT makes


@cache
def library(module: str) -> Library:
    try:
        trt = import_module(module)
    except (ImportError, OSError) as error:
        raise UserError(f"{module} does not load ({error}). Install it again.") from error

    class Logger(trt.ILogger):  # type: ignore[name-defined,misc]
        """TensorRT's own would print into the JSON on standard output."""

        def log(self, severity: Any, msg: str) -> None:
            if severity in (trt.ILogger.Severity.ERROR, trt.ILogger.Severity.INTERNAL_ERROR):
                logging.getLogger("rtscreen").warning("%s: %s", module, msg)

    return Library(trt, Logger())


def suits_tensorrt(graph: bytes) -> bool:
    """TensorRT has none of ONNX's operators for trees and kernel machines."""
    import onnx

    return not any(node.domain == "ai.onnx.ml" for node in onnx.load_from_string(graph).graph.node)


def build_plan(graph: bytes, flavour: Flavour) -> bytes:
    """Build a plan. tensorrt tunes it on the GPU that will run it; tensorrt-rtx needs no GPU."""
    trt, logger = library(flavour.module)
    if flavour.precision == FLOAT16:
        from rtscreen.engines.tensorrt.float16 import halved

        graph = halved(graph)
    builder = trt.Builder(logger)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(graph):
        raise UserError(f"{flavour.name} cannot read the model's graph: {parser.get_error(0)}.")
    config = builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)  # by default, float32 is multiplied with 10 bits
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise UserError(f"{flavour.name} cannot build the model's graph.")
    return bytes(plan)


def kept_plan(
    graph: bytes, flavour: Flavour, gpu: "Gpu | None", folder: Path | None = None
) -> Path:
    """Return the plan for this graph, version and GPU. Build it if it is missing or damaged."""
    if not suits_tensorrt(graph):
        raise UserError(f"{flavour.name} lacks the operators of this scikit-learn model.")
    # A plan of tensorrt-rtx serves every GPU that it supports.
    target = gpu.name if gpu and flavour.library == TENSORRT else ""
    key = f"{FORMAT} {library(flavour.module).trt.__version__} {target} ".encode() + graph
    name = f"{'-'.join(flavour)}-{hashlib.sha256(key).hexdigest()[:24]}.engine"
    path = (folder or cache_folder("engines")) / name
    checksum = path.with_suffix(".sha256")
    if not (
        path.exists() and checksum.exists() and _sum(path.read_bytes()) == checksum.read_bytes()
    ):
        plan = build_plan(graph, flavour)
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, content in ((path, plan), (checksum, _sum(plan))):
            with atomic_path(file) as temporary:  # several beds may start at once
                temporary.unlink()  # another account may run it, so it gets the usual permissions
                temporary.write_bytes(content)
    return path


def _sum(plan: bytes) -> bytes:
    return hashlib.sha256(plan).hexdigest().encode()
