"""What every fitted model can do, and the one way to fit one. Only a network loads torch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from rtscreen.values import Array
from rtscreen_models.settings import ClassicalSettings, CovarianceSettings, Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.recipes.recipe import Recipe

# The epoch kept; then, by epoch, the training loss and the validation accuracy and loss.
History: TypeAlias = tuple[int, Sequence[float], Sequence[float], Sequence[float]]


class Scores(NamedTuple):
    """A model's scores for every usable window, recording after recording."""

    settled: Array  # (windows, targets): once the window's block is complete
    provisional: Array  # (windows, targets): when the window arrives
    full: Array  # (windows,): whether the window's block was a full one

    @classmethod
    def alone(cls, scores: Array) -> "Scores":
        """Those of a model that scores each window by itself."""
        scores = scores.astype(np.float32)
        return cls(scores, scores, np.ones(len(scores), bool))


class Model(Protocol):
    @property
    def context(self) -> int:
        """The number of consecutive windows that it scores together."""

    def history(self) -> History: ...

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores: ...

    def weights(self) -> bytes:
        """Returns the safetensors that `restore` reads, and that a network can start from."""

    def onnx(self, shapes: Shapes) -> bytes:
        """Returns the graph that a live session runs."""


def fit(
    recipe: Recipe,
    train: Sequence[CachedRecording],
    validation: Sequence[CachedRecording],
    seed: int,
    *,
    start: bytes | None = None,
    stop_after: int | None = None,
    on_epoch: Callable[[], None] | None = None,
) -> Model:
    """Fits the recipe's network, or the model that stands in its place."""
    settings = recipe.network
    if not settings.uses_torch or recipe.fitting.keep == "last":  # there is no epoch to choose
        train, validation = (*train, *validation), ()
    if isinstance(settings, CovarianceSettings):
        from rtscreen_offline.fitting import covariance

        return covariance.fit(train, settings.penalty)
    if isinstance(settings, ClassicalSettings):
        from rtscreen_offline.fitting import classical

        return classical.fit_classical(settings.name, recipe, train, seed)
    from rtscreen_offline.fitting import network

    return network.fit(
        recipe, train, validation, seed, start=start, stop_after=stop_after, on_epoch=on_epoch
    )


def restore(recipe: Recipe, shapes: Shapes, weights: bytes) -> Model:
    """Rebuilds a fitted model from its `weights()`."""
    if isinstance(recipe.network, CovarianceSettings):
        from rtscreen_offline.fitting import covariance

        return covariance.restore(weights)
    if isinstance(recipe.network, ClassicalSettings):
        from rtscreen_offline.fitting import classical

        return classical.restore(weights)
    import safetensors.torch

    from rtscreen_offline.fitting.network import Fitted

    network = recipe.network.build(shapes, len(recipe.targets))
    network.load_state_dict(safetensors.torch.load(weights))
    return Fitted(network.eval())
