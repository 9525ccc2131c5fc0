"""`challenge`: how far ordinary changes of equipment move a bundle's scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from rtscreen.bundle.archive import read_bundle
from rtscreen.bundle.metrics import Challenge
from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.model import load_model
from rtscreen_offline.bundling.engine_scores import challenge_bundle, own_targets
from rtscreen_offline.bundling.pack import stored_recipe
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.equipment.excerpts import SECONDS

MAX_SECONDS = 600.0


class Challenged(NamedTuple):
    targets: dict[str, Challenge]
    left_out: tuple[str, ...]  # each names a file and the reason


def challenge(
    cohort: str | Path,
    model: str | Path = "depression",
    *,
    target: Sequence[str] = (),
    seconds: float = SECONDS,
    participant: str | None = None,
    visit: str | None = None,
    condition: str | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> Challenged:
    """Score up to `seconds` of each person as recorded, and again after each change of equipment.

    The cohort needs no labels.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise UserError(f"--seconds is how much of each person to score, up to {MAX_SECONDS:g}.")
    loaded = load_model(model)
    targets = own_targets(loaded, target)
    people = load_cohort(
        cohort, (), overrides, participant=participant, condition=condition, visit=visit
    )
    entries = tuple(replace(entry, labels=()) for entry in people.entries)
    recipe = stored_recipe(read_bundle(model))
    recipe = msgspec.structs.replace(recipe, graph=loaded.manifest.graph, targets=targets)
    dataset = prepare(replace(people, entries=entries, targets=None), recipe)
    if not (results := challenge_bundle(loaded, dataset, seconds)):
        raise UserError(f"{people.name} has no clean stretch long enough. Give longer recordings.")
    return Challenged(results, dataset.left_out)
