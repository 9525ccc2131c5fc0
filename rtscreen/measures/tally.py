"""Sums of clean spectra over blocks of time, in a memory that does not grow."""

import numpy as np

from rtscreen.measures.segments import HZ
from rtscreen.values import Array

BLOCKS = 32  # at most; neighbours are then joined


class Tally:
    """Blocks are long against the waxing and waning of rhythms, so they give honest intervals."""

    def __init__(self, rows: int) -> None:
        self._sums, self._counts = np.zeros((BLOCKS, rows, len(HZ))), np.zeros((BLOCKS, rows))
        self._size, self.segments = 2, 0
        self.seconds = np.zeros(rows)  # covered by clean segments
        self.covered = 0  # seconds, clean or not
        self._previous = np.zeros(rows, bool)
        self._next_start = -1.0

    def add(self, start: float, density: Array, clean: Array) -> None:
        """Add consecutive segments from `start` on: (segments, rows, bins) and (segments, rows)."""
        follows = abs(start - self._next_start) < 0.01
        before = np.vstack((self._previous & follows, clean[:-1]))
        self.seconds += clean.sum(axis=0) + (clean & ~before).sum(axis=0)
        self.covered += len(clean) + (not follows)
        self._previous, self._next_start = clean[-1], start + len(clean)
        while len(clean):
            if self.segments == BLOCKS * self._size:
                self._size *= 2
                for blocks in (self._sums, self._counts):
                    blocks[: BLOCKS // 2], blocks[BLOCKS // 2 :] = blocks[::2] + blocks[1::2], 0
            block, filled = divmod(self.segments, self._size)
            taken = min(self._size - filled, len(clean))
            self._sums[block] += density[:taken].sum(axis=0)
            self._counts[block] += clean[:taken].sum(axis=0)
            density, clean, self.segments = density[taken:], clean[taken:], self.segments + taken

    @property
    def counts(self) -> Array:
        """The clean segments of each row."""
        return self._counts.sum(axis=0)

    def spectra(self) -> Array:
        """Return Welch's estimate, then the same without each block: (1 + blocks, rows, bins)."""
        used = self._counts.any(axis=1)
        sums, counts = (
            np.concatenate((total := blocks.sum(axis=0, keepdims=True), total - blocks[used]))
            for blocks in (self._sums, self._counts)
        )
        spectra = sums / np.maximum(counts, 1)[..., None]
        return np.maximum(np.where(counts[..., None] > 0, spectra, spectra[0]), 1e-30)
