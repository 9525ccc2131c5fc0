"""Mends a single stamp that is far from both of its neighbours, which agree with each other."""

from collections.abc import Iterable, Iterator

import numpy as np

from rtscreen.layout.chunk import Chunk, join

AT_AN_END = 1.0  # seconds by which a first or last stamp, which has one neighbour, must be off


class WildStamps:
    """Only the next stamp tells a wild one from a gap, so a sample that jumps waits for it."""

    def __init__(self, sfreq: float, unit: float, tolerance: float) -> None:
        """`unit` is the seconds in one unit of the stamps; `tolerance` is in seconds."""
        self._period, self._tolerance = 1 / sfreq / unit, tolerance / unit
        self._at_an_end = AT_AN_END / unit
        self._before: float | None = None  # the last stamp that was passed on, as it came
        self._held: Chunk | None = None

    @property
    def held(self) -> int:
        return int(self._held is not None)

    def push(self, chunk: Chunk) -> Chunk:
        """Return the samples that can be judged. The stream's first chunk needs three or more."""
        if self._held:
            chunk, self._held = join([self._held, chunk]), None
        if self._before is None:
            chunk = self._with_first_mended(chunk)
            self._before = float(chunk.stamps[0])
        raw = np.concatenate(((self._before,), chunk.stamps))
        with np.errstate(invalid="ignore", over="ignore"):
            calm = np.abs(raw[1:] - raw[:-1]) <= self._tolerance
            if calm.all():
                self._before = float(raw[-1])
                return chunk
            before, own, after = raw[:-2], raw[1:-1], raw[2:]
            between = (own >= before - self._tolerance) & (own <= after + self._tolerance)
            wild = ~calm[:-1] & ~calm[1:] & ~between & (after >= before - self._tolerance)
            mended = np.where(wild, np.minimum(before + self._period, after), own)
        if calm[-1]:
            self._before = float(raw[-1])
            return Chunk(chunk.samples, np.append(mended, raw[-1]))
        self._before = float(raw[-2])
        self._held = Chunk(chunk.samples[-1:].copy(), raw[-1:])
        return Chunk(chunk.samples[:-1], mended)

    def finish(self) -> Chunk | None:
        held, self._held = self._held, None
        if held and self._before is not None and self._far(float(held.stamps[0]), self._before):
            return Chunk(held.samples, np.array([self._before + self._period]))
        return held

    def mended(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Yield the samples of a whole recording."""
        yield from (chunk for chunk in map(self.push, chunks) if len(chunk.stamps))
        if last := self.finish():
            yield last

    def _far(self, one: float, other: float) -> bool:
        return not abs(one - other) <= self._at_an_end

    def _with_first_mended(self, chunk: Chunk) -> Chunk:
        if len(chunk.stamps) < 3:
            return chunk
        first, second, third = chunk.stamps[:3].tolist()
        if not self._far(first, second) or self._far(second, third):
            return chunk
        return Chunk(chunk.samples, np.append(second - self._period, chunk.stamps[1:]))
