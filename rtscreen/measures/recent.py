"""What the live trend compares: the last half minute, and the first clean minute."""

from collections import deque

import numpy as np

from rtscreen.measures.montage import Montage
from rtscreen.measures.tally import Tally
from rtscreen.values import Array

RECENT_SECONDS, FIRST_SECONDS = 30, 60


class Recent:
    def __init__(self, montage: Montage) -> None:
        self._montage = montage
        self._runs: deque[tuple[float, Array, Array]] = deque()
        self.first_minute, self._all = Tally(montage.rows), Tally(montage.rows)

    @property
    def clean_seconds(self) -> float:
        return float(np.median(self._all.seconds[: len(self._montage.names)]))

    @property
    def has_first_minute(self) -> bool:
        return self.clean_seconds >= FIRST_SECONDS

    def add(self, start: float, density: Array, clean: Array, *, counted: bool) -> None:
        """Add consecutive segments. Those of a fit check, a break or a pause are not `counted`."""
        for at in range(len(clean)) if counted else ():
            one = start + at, density[at : at + 1], clean[at : at + 1]
            if not self.has_first_minute:
                self.first_minute.add(*one)
            self._all.add(*one)
        self._runs.append((start, density, clean))
        self._forget(start + len(clean))

    def tally(self, end: float) -> Tally:
        self._forget(end)
        tally = Tally(self._montage.rows)
        for start, density, clean in self._runs:
            old = max(0, int(end - RECENT_SECONDS - 1 - start))
            if old < len(clean):
                tally.add(start + old, density[old:], clean[old:])
        return tally

    def _forget(self, end: float) -> None:
        while self._runs and self._runs[0][0] + len(self._runs[0][2]) < end - RECENT_SECONDS - 1:
            self._runs.popleft()
