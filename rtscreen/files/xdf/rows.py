"""Reads, in pieces, an XDF stream in which every sample has a stamp, as in a session.

Its rows have one size, so numpy parses them all at once, where pyxdf loops over them.
"""

import re

import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.unpacked import Readable
from rtscreen.files.xdf.index import Stream
from rtscreen.values import Array

_FORMATS = {b"float32": "<f4", b"double64": "<f8", b"int8": "i1", b"int16": "<i2", b"int32": "<i4"}


class StampedRows:
    def __init__(self, path: Readable, blocks: Array, row: np.dtype[np.void]) -> None:
        self._path, self._spans, self._row = path, blocks[:, 1:3], row
        self._firsts = np.cumsum(blocks[:, 3]) - blocks[:, 3]
        self._last: tuple[int, int, Array] = 0, 0, np.empty(0, row)

    def values(self, start: int, stop: int) -> Array:
        return np.ascontiguousarray(self._rows(start, stop)["values"])

    def stamps(self, start: int, stop: int) -> Array:
        return self._rows(start, stop)["stamp"].copy()

    def _rows(self, start: int, stop: int) -> Array:
        if (last := self._last)[:2] == (start, stop):  # the values are asked for, then the stamps
            return last[2]
        first, end = self._firsts.searchsorted((start + 1, stop))
        spans, size = self._spans[first - 1 : end].copy(), self._row.itemsize
        spans[-1, 1] = min(spans[-1, 1], spans[-1, 0] + (stop - self._firsts[end - 1]) * size)
        spans[0, 0] += (start - self._firsts[first - 1]) * size
        with self._path.open("rb") as file:
            data = b"".join(file.read(high - file.seek(low)) for low, high in spans.tolist())
        if len(data) != (stop - start) * size:
            raise UserError(f"{self._path} has changed while it was read.")
        self._last = last = start, stop, np.frombuffer(data, self._row)
        return last[2]


def stamped_rows(path: Readable, stream: Stream, channels: int) -> StampedRows | None:
    """Return a reader of the rows, or None if some sample has no stamp and so a shorter row."""
    stated = re.search(rb"<channel_format>(\w+)<", stream.xml)
    if not stated or stated[1] not in _FORMATS:
        return None
    row = np.dtype(
        [("width", "u1"), ("stamp", "<f8"), ("values", _FORMATS[stated[1]], (channels,))]
    )
    blocks = np.array(stream.blocks).reshape(-1, 4)
    whole = blocks[:, 2] - blocks[:, 1] == blocks[:, 3] * row.itemsize
    return StampedRows(path, blocks, row) if whole.all() else None
