"""The protocol of a stage that transforms signal."""

from typing import ClassVar, NamedTuple, Protocol

from rtscreen.stages.fitted_state import FittedState
from rtscreen.values import Array, Value


class Stage(Protocol):
    def push(self, signal: Array) -> Array:
        """(electrodes, samples) in, the same out; NaN while it is still learning."""

    def reset(self) -> None:
        """Forget the past: a new segment starts."""


class StageSettings(Value, frozen=True, tag_field="kind"):
    """The settings of a stage that runs at the model's rate, as a manifest stores them."""

    mixes: ClassVar[bool] = False  # electrodes: a dead one then carries its neighbours' signal

    @property
    def learning_seconds(self) -> float:
        """Of signal, before it gives any."""
        return 0.0

    def build(self, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState) -> Stage:
        raise NotImplementedError

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        """What a paper does offline, with all of a segment at hand."""
        return self.build(electrodes, sfreq, FittedState()).push(signal)


class ZeroPhase(NamedTuple):
    """A stage for comparison with the papers. It is not causal: push each segment whole."""

    settings: StageSettings
    electrodes: tuple[str, ...]
    sfreq: float

    def push(self, signal: Array) -> Array:
        return self.settings.whole(signal, self.electrodes, self.sfreq) if signal.size else signal

    def reset(self) -> None:
        pass
