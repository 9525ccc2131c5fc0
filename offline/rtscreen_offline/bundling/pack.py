"""Packs a fitted model into a bundle, and rebuilds the network from one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from rtscreen.bundle.archive import Bundle
from rtscreen.bundle.manifest import FORMAT, Card, Manifest, Setup
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.errors import UserError
from rtscreen.personal.learner import COVARIANCE
from rtscreen.scoring.context import Context
from rtscreen.scoring.self_test import measure, reference_features
from rtscreen_models.baselines.user_module import ImportedSettings
from rtscreen_models.settings import Shapes
from rtscreen_offline.fitting.model import Model
from rtscreen_offline.recipes.recipe import Recipe, load_recipe

if TYPE_CHECKING:
    from rtscreen_models.network import Network


def input_shapes(recipe: Recipe) -> Shapes:
    features = reference_features(recipe.graph, recipe.features, 1)
    return {name: values.shape[1:] for name, values in features.items()}


def refuse_unexportable(recipe: Recipe) -> None:
    if recipe.zero_phase:
        raise UserError(
            f"the recipe {recipe.name} filters backwards in time (zero_phase), which no live "
            "session can do. Use it with `evaluate`, and train without it."
        )


def pack(
    model: Model, recipe: Recipe, card: Card, setups: Sequence[Setup], *, simulated: bool
) -> Bundle:
    refuse_unexportable(recipe)
    graph = recipe.graph
    if setups:  # a source with both an electrode and its stand-in gives the one it was trained on
        pairs = zip(setups[0].electrodes, graph.electrodes, strict=True)
        choices = tuple((used, *(n for n in names if n != used)) for used, names in pairs)
        graph = replace(graph, electrodes=choices)
    onnx = model.onnx(input_shapes(recipe))
    manifest = Manifest(
        FORMAT,
        graph,
        recipe.features,
        model.context,
        recipe.targets,
        tuple(setups),
        card,
        msgspec.to_builtins(recipe),
        measure(graph, recipe.features, Context(OnnxRuntime(onnx), model.context)),
        simulated,
    )
    weights = model.weights() if recipe.network.uses_torch else b""  # only a network is fine-tuned
    return Bundle(recipe.name, manifest, onnx, weights)


def stored_recipe(bundle: Bundle) -> Recipe:
    """Return the recipe that a bundle was trained by, on the electrodes that it was trained on."""
    manifest = bundle.manifest
    if manifest.recipe.keys() == {"name"}:  # a calibration, which is fitted without this package
        own = replace(load_recipe(COVARIANCE), graph=manifest.graph, features=manifest.features)
        return replace(own, targets=manifest.targets, montage="fixed")
    return replace(msgspec.convert(manifest.recipe, Recipe), montage="fixed")


def unpack(bundle: Bundle, trust: str | None = None) -> tuple[Recipe, "Network"]:
    """Rebuild the recipe and network. Code that a bundle names runs only if `trust` names it."""
    recipe = stored_recipe(bundle)
    if not recipe.network.uses_torch:
        raise UserError(f"{bundle.name} is no network, so it cannot be fine-tuned. Train anew.")
    import safetensors.torch  # here, so that a model without a network needs no torch

    if isinstance(recipe.network, ImportedSettings) and recipe.network.path != trust:
        raise UserError(
            f"the network of {bundle.name} is the code {recipe.network.path}, and loading it runs "
            "that code. If you trust it, name it with --trust."
        )
    network = recipe.network.build(input_shapes(recipe), len(recipe.targets))
    network.load_state_dict(safetensors.torch.load(bundle.weights))
    return recipe, network.eval()
