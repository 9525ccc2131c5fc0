"""The protocol of a set of features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from rtscreen.values import Array, Value

Extractor: TypeAlias = Callable[[Array], dict[str, Array]]
"""Turns (windows, electrodes, samples) in µV into the network's named float32 inputs."""

# Stored bundles were trained on these edges, so they stay apart from the bands of the measures.
BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 45.0),
}


@dataclass(frozen=True)
class TwoStepExtractor:
    """Measures a few numbers, then draws large pictures of them. Only the numbers are cached."""

    measure: Extractor
    draw: Callable[[dict[str, Array]], dict[str, Array]]

    def __call__(self, windows: Array) -> dict[str, Array]:
        return self.draw(self.measure(windows))


class FeatureSettings(Value, frozen=True, tag_field="kind"):
    scale_free: ClassVar[bool] = False  # whether the signal's unit makes no difference

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        raise NotImplementedError
