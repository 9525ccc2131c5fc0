"""Finds recordings that hold the same signal, whatever their names, units, formats or ends."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rtscreen.values import Array

KEPT = 64  # one shingle in so many
SHARED = 0.1  # of the smaller fingerprint
MIN_SHARED = 3


def fingerprint(signal: Array, first: int, sfreq: float) -> bytes:
    """Fingerprints one electrode from sample `first` on. Pieces' fingerprints can be joined.

    It holds a sample, chosen by value, of the patterns of 64 rises and falls, each with its place.
    Rises are taken over one sample, and over one cycle of either mains, which leaves little hum.
    """
    prints = b""
    for lag in {1, round(sfreq / 50), round(sfreq / 60)}:
        shingles = (signal[lag:] > signal[:-lag]).astype(np.uint64)
        for width in (1, 2, 4, 8, 16, 32):
            shingles = shingles[:-width] << np.uint64(width) | shingles[width:]
        patterns, places, counts = np.unique(shingles, return_index=True, return_counts=True)
        if (counts == 1).sum() >= len(shingles) / 2:  # hum repeats a few patterns; EEG, none
            mixed = patterns * np.uint64(0x9E3779B97F4A7C15)
            kept = (counts == 1) & (mixed < np.uint64(2**64 // KEPT))
            prints += np.column_stack((mixed.view(np.int64), first + places))[kept].tobytes()
    if prints:
        return prints
    whole = hash(tuple(signal.tolist())) % 2**62
    return np.array([(whole + i, first) for i in range(MIN_SHARED)], np.int64).tobytes()


def duplicate_pairs(fingerprints: Sequence[bytes]) -> list[tuple[int, int]]:
    """Returns the positions of each two recordings that share signal, the earlier first.

    Under hum, strangers share patterns too, but only a copy has them all at one shift.
    """
    sizes = [len(each) // 16 for each in fingerprints]
    rows = np.frombuffer(b"".join(fingerprints), np.int64).reshape(-1, 2)
    order = rows[:, 0].argsort(kind="stable")
    (patterns, places), owners = rows[order].T, np.arange(len(sizes)).repeat(sizes)[order]
    shared: Counter[tuple[int, int, int]] = Counter()
    at, apart = np.arange(len(rows)), 0
    while len(at):
        apart += 1
        at = at[at + apart < len(rows)]
        at = at[patterns[at] == patterns[at + apart]]
        matches = (owners[at], owners[at + apart], places[at + apart] - places[at])
        shared.update(map(tuple, np.column_stack(matches).tolist()))
    return sorted(
        {
            (one, other)
            for (one, other, _), count in shared.items()
            if one != other and count >= max(MIN_SHARED, SHARED * min(sizes[one], sizes[other]))
        }
    )
