"""A bundle, loaded into an engine and checked."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from rtscreen.bundle.archive import read_bundle
from rtscreen.bundle.manifest import Manifest
from rtscreen.engines.engine import Engine
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.errors import UserError
from rtscreen.scoring.reference import disagreement

NONE = "none"


class Model(NamedTuple):
    name: str
    manifest: Manifest
    engine: Engine


Models: TypeAlias = str | Path | Model | Sequence[str | Path | Model]


def load_model(model: str | Path = "depression", engine: str = "auto") -> Model:
    """Load a bundle, and refuse it unless it reproduces its own reference outputs."""
    if engine not in ("auto", OnnxRuntime.name):
        raise UserError(f"there is no engine {engine}. Choose auto or {OnnxRuntime.name}.")
    bundle = read_bundle(model)
    runtime = OnnxRuntime(bundle.graph)
    try:
        fault = disagreement(bundle.manifest, runtime)
    except Exception as error:  # a manifest and a graph that do not belong together
        fault = f"it does not run: {error}"
    if fault:
        raise UserError(
            f"the model {model} does not reproduce its reference outputs: {fault}. "
            "It is damaged, or was made for other code. Copy or train it again."
        )
    return Model(bundle.name, bundle.manifest, runtime)


def load_models(models: Models, engine: str = "auto") -> list[Model]:
    """Load each model that is not loaded yet. `none` stands for no model."""
    several = [models] if isinstance(models, str | Path | Model) else models
    loaded = [m if isinstance(m, Model) else load_model(m, engine) for m in several if m != NONE]
    names = [model.name for model in loaded]
    if len(set(names)) < len(names):
        raise UserError(f"two of the models {', '.join(names)} have one name. Rename a file.")
    return loaded
