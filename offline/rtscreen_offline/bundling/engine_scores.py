"""Scores cached recordings with a bundle's own engine, as a live session would."""

from collections.abc import Sequence

import numpy as np

from rtscreen.bundle.manifest import Target
from rtscreen.bundle.metrics import Challenge
from rtscreen.errors import UserError
from rtscreen.scoring.context import Context
from rtscreen.scoring.model import Model
from rtscreen.values import Array
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.equipment.excerpts import SECONDS, Excerpts
from rtscreen_offline.equipment.moves import challenges, rescored
from rtscreen_offline.recipes.targets import parse_targets


def own_targets(model: Model, named: Sequence[str]) -> tuple[Target, ...]:
    """Return those of the model's targets that `--target` names, or else all."""
    own = model.manifest.targets
    targets = parse_targets(named, own) or own
    if not set(targets) <= set(own):
        known = ", ".join(f"{each.name}:{each.kind}" for each in own)
        raise UserError(f"--target must name one of the model's own: {known}.")
    return targets


def settled_scores(
    model: Model, recordings: Sequence[CachedRecording], targets: Sequence[Target]
) -> Array:
    """Return each window's score once its block is complete, (windows, targets)."""
    context = Context(model.engine, model.manifest.context)
    blocks = [np.empty((0, len(model.manifest.targets)), np.float32)]
    for recording in recordings:
        for first, length in recording.spans():
            for start in range(first, first + length, context.size):
                records = recording.read(start, min(context.size, first + length - start))
                stored = {name: np.array(records[name]) for name in recording.info.stored}
                features = recording.draw(stored)
                context.reset()
                blocks.append([context.step(features, row) for row in range(len(records))][-1])
    names = [target.name for target in model.manifest.targets]
    return np.concatenate(blocks)[:, [names.index(target.name) for target in targets]]


def challenge_bundle(
    model: Model, dataset: Dataset, seconds: float = SECONDS
) -> dict[str, Challenge]:
    """Challenge a bundle on the dataset's people. The results are by target."""
    excerpts = Excerpts(dataset.recipe, seconds).of(dataset.recordings, dataset.workers)
    if not excerpts:
        return {}
    settled = settled_scores(
        model, [excerpt.recording for excerpt in excerpts], dataset.recipe.targets
    )
    return challenges(rescored(excerpts, settled), dataset.recipe)
