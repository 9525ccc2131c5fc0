"""Fits a recipe to the electrodes that a cohort was recorded with."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.features.grids import CELLS, BandGrids
from rtscreen.features.positions import position
from rtscreen.features.scalp import ScalpMaps, ScalpPowers
from rtscreen.measures.montage import on_scalp
from rtscreen.stages.ica import Ica
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.recipes.recipe import Recipe

COMMON = 0.75  # of the usual electrodes; where all files share fewer, the odd files are at fault
# The electrodes that can stand in for EOG, from the nearest to the eyes.
EYES = (
    ("Fp1", "Fp2"),
    ("Fpz",),
    ("AF7", "AF8"),
    ("AF3", "AF4"),
    ("F7", "F8"),
    ("F3", "F4"),
    ("Fz",),
)


class _Electrodes(NamedTuple):
    usual: list[str]  # in half of a cohort's files, or more
    present: list[str]  # those that a model can count on


def fit_montage(recipe: Recipe, *cohorts: Sequence[Entry]) -> tuple[Recipe, tuple[str, ...]]:
    """Return the recipe on the electrodes that the cohorts share, and cautions that say so."""
    found = [] if recipe.montage == "fixed" else list(filter(None, map(_electrodes, cohorts)))
    return _fitted(recipe, found)


def for_headset(recipe: Recipe, electrodes: Sequence[str]) -> Recipe:
    return _fitted(recipe, [_Electrodes([*electrodes], [*electrodes])])[0]


def _fitted(recipe: Recipe, found: Sequence[_Electrodes]) -> tuple[Recipe, tuple[str, ...]]:
    if recipe.montage == "fixed" or not found:
        return _with_eyes(recipe), ()
    usual = found[0].usual
    present = [name for name in usual if all(name in each.present for each in found)]
    lacking = [choices[0] for choices in recipe.graph.electrodes if not {*choices} & {*present}]
    if recipe.montage == "adapt" and not lacking:
        return replace(recipe, montage="fixed"), ()
    names = [name for name in present if on_scalp(name) and _has_place(name, recipe)]
    if len(names) < 2:
        raise UserError(
            f"the recipe {recipe.name} needs two or more electrodes with 10-20 names in every "
            f"file; the cohort has {', '.join(present) or 'none'}. Name them with --channels."
        )
    cautions = []
    if recipe.montage == "adapt":
        cautions.append(
            f"The cohort lacks {len(lacking)} of the electrodes of the recipe {recipe.name}, so "
            f"the model reads these instead: {', '.join(names)}."
        )
    if dropped := [name for name in usual if name not in present and on_scalp(name)]:
        cautions.append(f"Some files lack {', '.join(dropped)}, so the model does without.")
    return on_electrodes(recipe, names), tuple(cautions)


def on_electrodes(recipe: Recipe, names: Sequence[str]) -> Recipe:
    graph = replace(recipe.graph, electrodes=tuple((name,) for name in names))
    return _with_eyes(replace(recipe, graph=graph, montage="fixed"))


def _with_eyes(recipe: Recipe) -> Recipe:
    """Have ICA look for the eyes among the recipe's electrodes, unless it was told where."""
    stages = tuple(
        replace(stage, eyes=_eyes(recipe.graph.names))
        if isinstance(stage, Ica) and stage.eyes == Ica().eyes
        else stage
        for stage in recipe.graph.stages
    )
    return replace(recipe, graph=replace(recipe.graph, stages=stages))


def _has_place(electrode: str, recipe: Recipe) -> bool:
    """Whether the recipe's grid or map, if it has one, can show this electrode."""
    if isinstance(recipe.features, ScalpMaps | ScalpPowers):
        try:
            position(electrode)
        except UserError:
            return False
    return not isinstance(recipe.features, BandGrids) or electrode in CELLS


def _eyes(names: Sequence[str]) -> tuple[str, ...]:
    for pair in EYES:
        if found := tuple(name for name in pair if name in names):
            return found
    raise UserError(
        f"the recipe's ICA needs a frontal electrode to find the eyes, and it has only "
        f"{', '.join(names)}. Use --recipe covariance, which needs none."
    )


def _electrodes(entries: Sequence[Entry]) -> _Electrodes | None:
    montages = []
    for entry in {entry.file: entry for entry in entries}.values():
        with suppress(UserError, OSError):  # such a file is reported when its features are made
            montages.append(dict.fromkeys(entry.whole().layout.names))
    counts = Counter(name for montage in montages for name in montage)
    usual = [name for name, count in counts.items() if 2 * count >= len(montages)]
    common = [name for name in usual if counts[name] == len(montages)]
    present = common if len(common) >= COMMON * len(usual) else usual
    return _Electrodes(usual, present) if montages else None
