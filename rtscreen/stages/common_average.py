"""The common average reference."""

from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array


class CommonAverage(StageSettings, frozen=True, tag="common-average"):
    """Subtracts the mean of the model's electrodes, so a cap's other electrodes change nothing."""

    mixes = True

    def build(
        self, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState
    ) -> "CommonAverage":
        return self

    def reset(self) -> None:
        pass

    def push(self, signal: Array) -> Array:
        return signal - signal.sum(axis=0) / len(signal)
