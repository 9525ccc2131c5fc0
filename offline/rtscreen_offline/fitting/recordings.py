"""The recordings of a training set, held in memory where they fit."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from rtscreen.values import Array
from rtscreen_offline.datasets.feature_cache import CachedRecording

HELD_BYTES = 2**27


class InMemoryRecording:
    """Reading each block from its file would take longer than a small network does."""

    def __init__(self, recording: CachedRecording, rows: Array | None = None) -> None:
        """`rows`, (windows, values), replace the recording's features, as one unbroken stretch."""
        self.entry, self.info, self.draw = recording.entry, recording.info, recording.draw
        self.rows = recording.read_rows(0, len(recording)) if rows is None else rows
        self._spans = list(recording.spans()) if rows is None else [(0, len(rows))]

    def __len__(self) -> int:
        return len(self.rows)

    def spans(self) -> list[tuple[int, int]]:
        return self._spans

    def read_rows(self, first: int, count: int) -> Array:
        return self.rows[first : first + count]


Recordings: TypeAlias = Sequence[CachedRecording | InMemoryRecording]


def in_memory_if_small(recordings: Sequence[CachedRecording]) -> Recordings:
    values = sum(len(r) * math.prod(shape) for r in recordings for shape in r.info.stored.values())
    return list(map(InMemoryRecording, recordings)) if 4 * values <= HELD_BYTES else recordings


def window_labels(recordings: Recordings) -> Array:
    """Returns the labels of every window, (windows, targets)."""
    return np.repeat([r.entry.labels for r in recordings], list(map(len, recordings)), axis=0)
