"""What every fitted model can do, and the one way to fit one. Only a network loads torch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from rtscreen.values import Array
from rtscreen_models.settings import Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.recipes.recipe import Recipe

# The epoch kept; then, by epoch, the training loss and the validation accuracy and loss.
History: TypeAlias = tuple[int, Sequence[float], Sequence[float], Sequence[float]]


class Scores(NamedTuple):
    """A model's scores for every usable window, recording after recording."""

    settled: Array  # (windows, targets): once the window's block is complete
    provisional: Array  # (windows, targets): when the window arrives
    full: Array  # (windows,): whether the window's block was a full one


class Model(Protocol):
    @property
    def context(self) -> int:
        """The number of consecutive windows that it scores together."""

    def history(self) -> History: ...

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores: ...

    def weights(self) -> bytes:
        """Returns the safetensors from which a later fit can start."""

    def onnx(self, shapes: Shapes) -> bytes:
        """Returns the graph that a live session runs."""


def fit(
    recipe: Recipe,
    train: Sequence[CachedRecording],
    validation: Sequence[CachedRecording],
    seed: int,
    *,
    classical: str | None = None,
    start: bytes | None = None,
    on_epoch: Callable[[], None] | None = None,
) -> Model:
    """Fits the recipe's network or, in its place, the `classical` model of that name."""
    if classical or recipe.fitting.keep == "last":  # there is no epoch to choose
        train, validation = (*train, *validation), ()
    if classical:
        from rtscreen_offline.fitting.classical import fit_classical

        return fit_classical(classical, recipe, train, seed)
    from rtscreen_offline.fitting import network

    return network.fit(recipe, train, validation, seed, start=start, on_epoch=on_epoch)
