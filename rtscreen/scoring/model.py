"""A bundle, loaded into an engine and checked."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from rtscreen.bundle.archive import Bundle, bundle_digest, read_bundle, shipped
from rtscreen.bundle.manifest import Manifest
from rtscreen.engines.choice import (
    AUTO,
    ONNX_RUNTIME,
    Flavour,
    has_driver,
    installed_flavours,
    named_flavour,
)
from rtscreen.engines.engine import Engine
from rtscreen.engines.fastest import Winner, fastest
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.engines.tensorrt.build import suits_tensorrt
from rtscreen.errors import UserError
from rtscreen.scoring.self_test import disagreement

NONE = "none"


class Model(NamedTuple):
    name: str
    manifest: Manifest
    engine: Engine
    path: str = ""  # a shipped name or an absolute path, with which to load it again
    digest: str = ""  # of the bundle's file


Models: TypeAlias = str | Path | Model | Sequence[str | Path | Model]


def load_model(model: str | Path = "depression", engine: str = AUTO) -> Model:
    """Load a bundle, and refuse it unless the engine reproduces its reference outputs."""
    bundle, digest = read_bundle(model), bundle_digest(model)
    path = str(model if model in shipped() else Path(model).resolve())
    return Model(bundle.name, bundle.manifest, _engine(bundle, engine), path, digest)


def checked_tensorrt(bundle: Bundle, flavour: Flavour, folder: Path | None = None) -> Engine:
    from rtscreen.engines.tensorrt.engine import TensorRt

    return _checked(bundle, TensorRt(bundle.graph, flavour, folder))


def _engine(bundle: Bundle, name: str) -> Engine:
    if name.lower() not in (AUTO, ONNX_RUNTIME):
        flavour = named_flavour(name)
        try:
            return checked_tensorrt(bundle, flavour)
        except UserError as error:
            raise UserError(f"--engine {name}: {error} Use --engine {ONNX_RUNTIME}.") from error
    flavours = installed_flavours() if name.lower() == AUTO and has_driver() else []
    return _fastest(bundle, flavours) if flavours else _on_cpu(bundle)


def _fastest(bundle: Bundle, flavours: list[Flavour]) -> Engine:
    winner = Winner(bundle.graph, flavours)
    known = winner.recall()
    if known == ONNX_RUNTIME:
        return _on_cpu(bundle)
    if kept := _on_gpu(bundle, [flavour for flavour in flavours if flavour.name == known]):
        return kept[0]
    cpu, others = _on_cpu(bundle), [flavour for flavour in flavours if flavour.name != known]
    rivals = _on_gpu(bundle, others) if suits_tensorrt(bundle.graph) else []
    if not rivals:  # it is not remembered: the GPU may be free next time
        return cpu
    best = fastest([cpu, *rivals])
    winner.keep(best)
    return best


def _on_cpu(bundle: Bundle) -> Engine:
    remedy = " It is damaged, or was made for other code. Copy or train it again."
    return _checked(bundle, OnnxRuntime(bundle.graph), remedy)


def _on_gpu(bundle: Bundle, flavours: list[Flavour]) -> list[Engine]:
    """Return the engines that pass the check, and say why any other does not."""
    engines = []
    for flavour in flavours:
        try:
            engines.append(checked_tensorrt(bundle, flavour))
        except Exception as error:  # whatever a GPU's software does, the CPU can still score
            logging.getLogger("rtscreen").warning("Not using %s: %s", flavour.name, error)
    return engines


def _checked(bundle: Bundle, engine: Engine, remedy: str = "") -> Engine:
    try:
        fault = disagreement(bundle.manifest, engine)
    except Exception as error:  # a manifest and a graph that do not belong together
        fault = f"it does not run: {error}"
    if fault:
        raise UserError(
            f"the model {bundle.name} does not reproduce its reference outputs: {fault}.{remedy}"
        )
    return engine


def load_models(models: Models, engine: str = AUTO) -> list[Model]:
    """Load each model that is not loaded yet. `none` stands for no model."""
    several = [models] if isinstance(models, str | Path | Model) else models
    loaded = [m if isinstance(m, Model) else load_model(m, engine) for m in several if m != NONE]
    names = [model.name for model in loaded]
    if len(set(names)) < len(names):
        raise UserError(f"two of the models {', '.join(names)} have one name. Rename a file.")
    return loaded
