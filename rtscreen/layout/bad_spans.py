"""What a user has marked as bad in a recording."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class BadSpan(NamedTuple):
    start: float  # seconds from the first sample, gaps included
    seconds: float  # infinite for an electrode that is bad throughout
    channels: tuple[str, ...] = ()  # none stands for all


class BadSpans:
    def __init__(self, spans: Sequence[BadSpan], names: Sequence[str]) -> None:
        self._names = [[n for n in names if n in (span.channels or names)] for span in spans]
        self._starts = np.array([span.start for span in spans])
        self._ends = np.array([span.start + max(span.seconds, 1e-3) for span in spans])

    def during(self, start: float, seconds: float) -> list[str]:
        """Return the electrodes that are marked at any time in this span."""
        if not self._names:
            return []
        inside = (self._starts < start + seconds - 1e-6) & (self._ends > start + 1e-6)
        return [name for at in np.flatnonzero(inside) for name in self._names[at]]
