"""Joins the detector's verdicts into spans, each with its electrodes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np

from rtscreen.events import Artefact, ArtefactKind
from rtscreen.stages.artefacts import KINDS, TICKS
from rtscreen.values import Array

MARKED = len(KINDS) + 1  # the code of what a user marked bad
_KINDS = cast("tuple[ArtefactKind, ...]", (*KINDS, "marked"))


class Spans:
    """The spans of one segment. Electrodes with the same kind, start and end share an event."""

    def __init__(self, names: Sequence[str], start: float) -> None:
        self._names, self._start, self._ticks = names, start, 0
        self._open = np.zeros((len(names), 1), np.uint8)
        self._since = [0] * len(names)

    def push(self, codes: Array) -> list[Artefact]:
        """Take (seconds, electrodes, ticks), and return the spans that ended, by their end."""
        track = np.hstack((self._open, codes.swapaxes(0, 1).reshape(len(self._names), -1)))
        rows, ticks = np.nonzero(track[:, 1:] != track[:, :-1])
        ended: defaultdict[tuple[int, int, int], list[str]] = defaultdict(list)
        changes = rows.tolist(), (ticks + self._ticks).tolist(), track[rows, ticks].tolist()
        for row, tick, code in zip(*changes, strict=True):
            if code:
                ended[tick, self._since[row], code].append(self._names[row])
            self._since[row] = tick
        self._open, self._ticks = track[:, -1:].copy(), self._ticks + track.shape[1] - 1
        return [
            Artefact(
                round(max(0.0, self._start + first / TICKS), 3),
                (stop - first) / TICKS,
                _KINDS[code - 1],
                tuple(names),
            )
            for (stop, first, code), names in sorted(ended.items())
        ]

    def close(self) -> list[Artefact]:
        return self.push(np.zeros((1, len(self._names), 1), np.uint8))
