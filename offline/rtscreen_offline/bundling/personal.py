"""Lets `rtscreen calibrate` fit any recipe. The runtime finds it by an entry point."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace

from rtscreen.bundle.manifest import Target
from rtscreen.features import AnyFeatures
from rtscreen.layout.header import Layout
from rtscreen.personal.examples import Trial
from rtscreen.personal.learner import Exported
from rtscreen.stages.graph import GraphSettings
from rtscreen.values import Array
from rtscreen_offline.bundling.pack import input_shapes, refuse_unexportable
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.datasets.feature_cache import (
    CachedRecording,
    RecordingInfo,
    two_step_extractor,
    write_features,
)
from rtscreen_offline.datasets.montage import for_headset
from rtscreen_offline.fitting.model import Model, fit
from rtscreen_offline.recipes.recipe import Recipe, load_recipe


class RecipeLearner(NamedTuple):
    recipe: Recipe

    @property
    def graph(self) -> GraphSettings:
        return self.recipe.graph

    @property
    def features(self) -> AnyFeatures:
        return self.recipe.features

    def examples(self, trials: Sequence[Trial]) -> "_Examples":
        return _Examples(self.recipe, trials)


class _Examples:
    def __init__(self, recipe: Recipe, trials: Sequence[Trial]) -> None:
        self._recipe, self._trials = recipe, trials

    def fit_and_score(self, seen: Sequence[int], unseen: Sequence[int]) -> list[Array]:
        with TemporaryDirectory() as folder:
            model = self._fit(seen, Path(folder))
            # A live session shows the provisional scores.
            return [
                model.predict([self._stored(at, Path(folder))]).provisional[:, 0] for at in unseen
            ]

    def export(self) -> Exported:
        with TemporaryDirectory() as folder:
            model = self._fit(range(len(self._trials)), Path(folder))
        onnx = model.onnx(input_shapes(self._recipe))
        weights = model.weights() if self._recipe.network.uses_torch else b""
        return Exported(onnx, model.context, weights, to_builtins(self._recipe))

    def _fit(self, places: Sequence[int], folder: Path) -> Model:
        return fit(self._recipe, [self._stored(at, folder) for at in places], (), seed=0)

    def _stored(self, at: int, folder: Path) -> CachedRecording:
        """Write a trial's features where the fitting reads them."""
        _, label, windows = self._trials[at]
        graph, extract, path = (
            self._recipe.graph,
            two_step_extractor(self._recipe),
            folder / str(at),
        )
        with path.open("wb") as file:
            stored = write_features(extract, [window.signal for window in windows], file)
        breaks = np.flatnonzero(np.diff([window.index for window in windows]) != 1) + 1
        info = RecordingInfo(
            layout=Layout(graph.sfreq, ()),
            electrodes=graph.names,
            columns=len(graph.names),
            seconds=len(windows) * graph.seconds,
            recorded=None,
            shapes=dict(input_shapes(self._recipe)),
            stored={name: values.shape[1:] for name, values in stored.items()},
            starts=tuple(window.start for window in windows),
            stretches=tuple(np.diff([0, *breaks, len(windows)]).tolist()),
            fingerprint=b"",
            unusable={},
        )
        return CachedRecording(Entry(path, "", (label,)), info, str(at), path, draw=extract.draw)


def recipe_learner(
    name: str, electrodes: Sequence[str], target: str, epochs: int | None
) -> RecipeLearner:
    recipe = replace(load_recipe(name, epochs), targets=(Target(target, "state"),))
    refuse_unexportable(recipe)
    if recipe.network.uses_torch:
        import torch  # noqa: F401  # so that its lack is told before any work
    return RecipeLearner(for_headset(recipe, electrodes))
