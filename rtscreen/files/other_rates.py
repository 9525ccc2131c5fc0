"""Channels that an EDF or GDF stores at another rate than its EEG. `--channels` reaches them."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import mode
from typing import NamedTuple

import numpy as np
import scipy

from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import eeg_columns
from rtscreen.values import Array

_REACH = 11  # samples at the slower rate, to each side, that scipy's filter needs


class OtherRate(NamedTuple):
    column: Column
    sfreq: float  # as it is stored
    electrode: bool  # whether it would be read as EEG, but for its rate
    values: Callable[[int, int], Array]  # (samples,), at the EEG's rate


def by_rate(
    columns: Sequence[Column],
    sizes: dict[int, int],
    record_seconds: float,
    records: int,
    signal: Callable[[int, int, int], Array],
) -> tuple[list[int], list[OtherRate]]:
    """Return the signals at the rate of most of the EEG, and the others.

    `sizes` gives each signal's samples in a record, and `signal(index, first, stop)` its values.
    """
    mixed = len(set(sizes.values())) > 1
    eeg = eeg_columns(Header("", None, tuple(columns))) if mixed else []
    size = mode(sizes[i] for i in eeg or sizes)

    def resampled(index: int, start: int, stop: int) -> Array:
        margin = -(-_REACH // min(size, sizes[index]))
        first = max(0, start // size - margin)
        stored = signal(index, first, min(records, stop // size + 1 + margin))
        # Dividing by the filter's answer to a constant keeps an electrode's offset from rippling.
        both = np.stack([stored, np.ones(len(stored))])
        values, gain = scipy.signal.resample_poly(both, size, sizes[index], axis=1)
        return np.asarray(values / gain)[start - first * size : stop - first * size]

    return [i for i in sizes if sizes[i] == size], [
        OtherRate(columns[i], sizes[i] / record_seconds, i in eeg, partial(resampled, i))
        for i in sizes
        if sizes[i] != size
    ]
