"""Takes for tests that need no recording behind them."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.datasets.feature_cache import CachedRecording, RecordingInfo
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.signals import FRONTAL, plain_layout


def bare_take(person, label, trial="", windows=20, shapes=None, path=Path("nowhere")):
    shapes = shapes or {}
    starts = tuple(2.0 * np.arange(windows))
    facts = RecordingInfo(
        plain_layout(), FRONTAL, 3, 60.0, None, shapes, shapes, starts, (windows,), (), {}
    )
    name = f"{person}-{trial}-{label}"
    return CachedRecording(Entry(Path(name), person, (label,), trial=trial), facts, name, path)


def vector_take(folder, person, label, rows):
    """Whose features are `rows`, (windows, values)."""
    rows.astype(np.float32).tofile(path := folder / f"{person}-{rows.sum()}.f32")
    return bare_take(person, label, "", len(rows), {"spectra": rows.shape[1:]}, path)


def quick(name="depression-robust", epochs=2, **fitting):
    recipe = load_recipe(name, epochs)
    return replace(recipe, fitting=replace(recipe.fitting, **fitting))
