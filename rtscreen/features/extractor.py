"""The protocol of a set of features."""

from collections.abc import Callable
from typing import TypeAlias

from rtscreen.values import Array, Value

Extractor: TypeAlias = Callable[[Array], dict[str, Array]]
"""(windows, electrodes, samples) in µV to the network's named float32 inputs, (windows, ...)."""

BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 45.0),
}


class FeatureSettings(Value, frozen=True, tag_field="kind"):
    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        raise NotImplementedError
