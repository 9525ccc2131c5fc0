"""Checks a device profile's sample counter against a file's first rows."""

import numpy as np
from msgspec.structs import replace

from rtscreen.layout.header import Counter
from rtscreen.values import Array

ROWS = 2048
MIN_REGULAR_SHARE = 0.55  # a bad radio link still keeps two steps in three


def verified_counter(counter: Counter, rows: Array) -> Counter | None:
    """Return the counter as these rows show it, or None if it does not count (if filtered, say)."""
    counts = np.rint(rows[:, counter.column], dtype=np.float64)
    counts = counts[np.isfinite(counts)].clip(-(2**53), 2**53)
    steps = np.diff(counts)
    if not len(steps):
        return counter
    if counter.samples_per_count > 1:
        nonzero = steps[steps != 0]
        share = len(nonzero) / len(steps) * counter.samples_per_count
        return (
            counter
            if 0.5 < share < 1.5 and np.mean(nonzero == counter.step) >= MIN_REGULAR_SHARE
            else None
        )
    if np.mean(steps == counter.step) < MIN_REGULAR_SHARE:
        return None
    # Firmwares differ in where they wrap: the first EPOC counts to 128, not to 127.
    wraps = counter.step - steps[steps < -100]
    if len(wraps) > 1 and np.mean(wraps == wraps.max()) >= MIN_REGULAR_SHARE:
        return replace(counter, modulus=int(wraps.max()))
    return counter
