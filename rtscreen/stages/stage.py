"""The protocol of a stage that transforms signal."""

from typing import ClassVar, NamedTuple, Protocol

from rtscreen.stages.fitted_state import FittedState
from rtscreen.values import Array, Value


class Stage(Protocol):
    def push(self, signal: Array) -> Array:
        """Transform (electrodes, samples). The output is NaN while the stage is still learning."""

    def reset(self) -> None:
        """Forget the past: a new segment starts."""


class StageSettings(Value, frozen=True, tag_field="kind"):
    """The settings of a stage that runs at the model's rate, as a manifest stores them."""

    mixes: ClassVar[bool] = False  # whether it mixes electrodes, which can hide a dead one

    @property
    def learning_seconds(self) -> float:
        """The seconds of signal that the stage needs before it gives any output."""
        return 0.0

    def build(self, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState) -> Stage:
        raise NotImplementedError

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        """Transform a whole segment at once, as the papers do offline. It need not be causal."""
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
