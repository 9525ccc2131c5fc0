"""Samples that are stored as one array of numbers, as most formats with a header file do."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.damage import cut_short
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array


class FlatSamples:
    """Reads (samples, channels), each channel times its gain. `declared` is the header's count."""

    def __init__(
        self,
        path: Path,
        dtype: str,
        gains: Array,
        declared: int | None = None,
        offset: int = 0,
        by_channel: bool = False,
    ) -> None:
        check_width(path.name, len(gains))
        self._path, self._dtype, self._gains = path, np.dtype(dtype), gains
        self._offset, self._by_channel = offset, by_channel
        size = max(0, path.stat().st_size - offset)
        self.samples, spare = divmod(size, len(gains) * self._dtype.itemsize)
        short = self.samples < declared if declared else spare > 0
        self.notices = [cut_short(path, self.samples, declared)] if short else []
        if short and by_channel:
            raise UserError(
                f"{path} was cut short. It stores one channel after another, so its last "
                "channels are lost. Copy it again from its source."
            )
        if declared and self.samples > declared:
            self.notices.append(
                f"{path.name} holds {self.samples} samples; only the {declared} that its header "
                "declares were read. Check that both are of one recording."
            )
            self.samples = declared

    def __call__(self, start: int, stop: int) -> Array:
        width, count = len(self._gains), stop - start
        if self._by_channel:
            firsts = range(start, start + width * self.samples, self.samples)
            return np.stack([self._read(first, count) for first in firsts]).T * self._gains
        return self._read(start * width, count * width).reshape(count, width) * self._gains

    def _read(self, first: int, count: int) -> Array:
        offset = self._offset + first * self._dtype.itemsize
        numbers = np.fromfile(self._path, self._dtype, count, offset=offset)
        if len(numbers) != count:
            raise UserError(f"{self._path} has changed while it was read.")
        return numbers


def text_samples(
    path: Path,
    gains: Array,
    declared: int | None,
    by_channel: bool,
    skip: tuple[int, int] = (0, 0),
) -> tuple[int, Callable[[int, int], Array], list[str]]:
    """Load such an array from text, but for the first `skip` lines and columns."""
    lines = path.read_bytes().replace(b",", b".").splitlines()[skip[0] :]
    rows = [np.array(line.split()[skip[1] :], float) for line in lines if line.strip()]
    torn = not by_channel and len(rows[-1]) < len(gains)
    table = np.stack(rows[: len(rows) - torn], axis=int(by_channel))
    table = table.reshape(len(table), len(gains))
    short = torn or len(table) < (declared or 0)
    notices = [cut_short(path, len(table), declared)] if short else []
    return len(table), lambda start, stop: table[start:stop] * gains, notices
