"""What flows from a source: chunks of samples, and markers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.layout.header import Electrode
from rtscreen.values import Array


class Chunk(NamedTuple):
    samples: Array  # (samples, columns), as the source gave them
    stamps: Array  # (samples,) float64, on the source's clock

    def part(self, start: int, stop: int | None) -> "Chunk":
        return Chunk(self.samples[start:stop], self.stamps[start:stop])


class Marker(NamedTuple):
    stamp: float  # on the samples' clock
    text: str
    near: tuple[int, int] | None = None  # the numbers of the samples among which it was recorded


def join(chunks: Sequence[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    return Chunk(*map(np.concatenate, zip(*chunks, strict=True)))


class Picker:
    """Selects electrodes from raw samples: (samples, columns) to (electrodes, samples) in µV."""

    def __init__(self, electrodes: Sequence[Electrode]) -> None:
        self._columns = np.array([electrode.column for electrode in electrodes])
        self._uv_per_unit = np.array([[electrode.microvolts] for electrode in electrodes])

    def __call__(self, samples: Array) -> Array:
        return np.multiply(samples.T[self._columns], self._uv_per_unit, order="C")
