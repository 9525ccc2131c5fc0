"""The protocol of a stage that transforms signal."""

from typing import Protocol

from rtscreen.stages.memory import Memory
from rtscreen.values import Array, Value


class Stage(Protocol):
    def push(self, signal: Array) -> Array:
        """(electrodes, samples) in, the same out; the number of samples may differ."""

    def reset(self) -> None:
        """Forget the past: a new segment starts."""


class StageSettings(Value, frozen=True, tag_field="kind"):
    """The settings of a stage that runs at the model's rate, as a manifest stores them."""

    def build(self, electrodes: tuple[str, ...], sfreq: float, memory: Memory) -> Stage:
        raise NotImplementedError
