"""The protocol of a live source."""

from typing import Protocol, runtime_checkable

from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Header, Layout


class Ended(Exception):
    """The source has given all that it had."""


class Source(Protocol):
    """Samples start to flow with the first `read`. One thread uses it at a time."""

    header: Header
    layout: Layout

    def read(self, timeout: float) -> Chunk | None:
        """Return as soon as there are samples, or None after `timeout` seconds.

        A source reconnects by itself. It raises Ended at its end, and UserError where it cannot
        go on. The caller may keep the chunk.
        """

    def notes(self) -> list[Marker | str]:
        """Return the markers, and the notices for the operator, since the last call."""

    def close(self) -> None: ...


@runtime_checkable
class BatchingSource(Protocol):
    """What a source may offer besides, if it can gather samples without waking Python."""

    def read_batch(self, timeout: float, count: int) -> Chunk | None:
        """Like `read`, but wait up to `timeout` for `count` samples, if it is above 0."""
