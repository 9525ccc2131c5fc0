"""Which of a source's electrodes each measure is taken from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rtscreen.layout.electrodes import EARS
from rtscreen.layout.header import Layout
from rtscreen.values import Array

# The first group with a clean electrode is used; failing all, the whole scalp.
POSTERIOR = (("O1", "O2", "Oz"), ("PO7", "PO8", "PO3", "PO4", "POz", "P3", "P4", "Pz", "P7", "P8"))
CENTRAL = (("Fz", "Cz"), ("F3", "F4", "C3", "C4"))
PAIRS = (("F3", "F4"), ("AF3", "AF4"), ("F7", "F8"), ("AF7", "AF8"), ("Fp1", "Fp2"))


def on_scalp(name: str) -> bool:
    """Whether a channel is neither an ear nor a pair that starts at one, such as A2-A1."""
    return name.partition("-")[0] not in EARS


class Montage:
    """A spectrum's rows are the electrodes, then each pair again, clean only where both are."""

    def __init__(self, layout: Layout) -> None:
        seen: Counter[str] = Counter()
        names = []
        for name in layout.names:
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        self.names = tuple(names)
        self._sites = {name: row for row, name in enumerate(names) if seen[name] == 1}
        self.pairs = [pair for pair in PAIRS if set(pair) <= self._sites.keys()]
        paired = np.array([[self._sites[name] for name in pair] for pair in self.pairs], int)
        self._own = np.r_[np.arange(len(names)), paired.ravel()]
        self._partner = np.r_[np.arange(len(names)), paired[..., ::-1].ravel()]
        self.rows = len(self._own)
        bipolar = all("-" in name for name in names)
        self.reference = "bipolar" if bipolar else layout.reference or "as recorded"

    def to_rows(self, density: Array, clean: Array) -> tuple[Array, Array]:
        """Turn (segments, electrodes, ...) into (segments, rows, ...)."""
        clean, density = clean[:, self._own] & clean[:, self._partner], density[:, self._own]
        density[~clean] = 0
        return density, clean

    def choose(self, groups: Sequence[Sequence[str]], usable: Array) -> list[int]:
        for group in groups:
            rows = [self._sites[name] for name in group if name in self._sites]
            if rows := [row for row in rows if usable[row]]:
                return rows
        rows = [row for row in range(len(self.names)) if usable[row]]
        return [row for row in rows if on_scalp(self.names[row])] or rows
