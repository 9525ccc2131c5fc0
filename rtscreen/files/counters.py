"""Checks what a profile says of a counter against a file's own first rows."""

import numpy as np
from msgspec.structs import replace

from rtscreen.layout.header import Counter
from rtscreen.values import Array

ROWS = 2048
MOSTLY = 0.55  # a bad radio link still keeps two steps in three


def fitted(counter: Counter, rows: Array) -> Counter | None:
    """The counter as these rows show it: None if it does not count, as after filtering."""
    counts = np.rint(rows[:, counter.column], dtype=np.float64)
    counts = counts[np.isfinite(counts)].clip(-(2**53), 2**53)
    moves = np.diff(counts)
    if not len(moves):
        return counter
    if counter.samples_per_count > 1:
        moved = moves[moves != 0]
        share = len(moved) / len(moves) * counter.samples_per_count
        return counter if 0.5 < share < 1.5 and np.mean(moved == counter.step) >= MOSTLY else None
    if np.mean(moves == counter.step) < MOSTLY:
        return None
    # Firmwares differ in where they wrap: the first EPOC counts to 128, not to 127.
    turns = counter.step - moves[moves < -100]
    if len(turns) > 1 and np.mean(turns == turns.max()) >= MOSTLY:
        return replace(counter, modulus=int(turns.max()))
    return counter
