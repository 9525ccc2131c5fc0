"""Finds recordings that hold the same signal, whatever their names, units, formats or cuts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from rtscreen.values import Array

KEPT = 64  # one shingle in so many
SHARED = 0.1  # of the smaller fingerprint
MIN_SHARED = 3


def fingerprint(signal: Array) -> set[int]:
    """Of one electrode: a sample, chosen by value, of its patterns of 64 rises and falls."""
    shingles = (np.diff(signal) > 0).astype(np.uint64)
    for width in (1, 2, 4, 8, 16, 32):
        shingles = shingles[:-width] << np.uint64(width) | shingles[width:]
    patterns, counts = np.unique(shingles, return_counts=True)
    mixed = patterns[counts == 1] * np.uint64(0x9E3779B97F4A7C15)
    # Mains hum repeats the same few patterns in everybody; EEG never repeats one.
    if len(mixed) < len(shingles) / 2:
        return {hash(tuple(signal.tolist())) % 2**63 + i for i in range(MIN_SHARED)}
    return set(mixed[mixed < np.uint64(2**64 // KEPT)].tolist())


def duplicate_pairs(fingerprints: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The positions of each two recordings that share signal, the earlier first."""
    holders = defaultdict(list)
    for position, shingles in enumerate(fingerprints):
        for shingle in shingles:
            holders[shingle].append(position)
    shared = Counter(pair for found in holders.values() for pair in combinations(found, 2))
    return sorted(
        pair
        for pair, count in shared.items()
        if count >= max(MIN_SHARED, SHARED * min(len(fingerprints[i]) for i in pair))
    )
