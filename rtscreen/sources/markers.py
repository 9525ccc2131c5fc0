"""A stream of markers on LSL."""

import contextlib

import pylsl

from rtscreen.layout.chunk import Marker
from rtscreen.sources.discovery import ANSWER, UNREACHABLE, describe

COMPANION = "-markers"  # what our own senders add to a stream's name
END = "rtscreen: end of stream"


class MarkerInlet:
    def __init__(self, stream: pylsl.StreamInfo, *, local_clock: bool = False) -> None:
        """Stamps are on the sender's clock, or with `local_clock` on this machine's."""
        self._inlet, _ = describe(stream)
        self._correction = 0.0
        self.lost = False
        with contextlib.suppress(*UNREACHABLE):  # the first pull finds that out
            self._inlet.open_stream(ANSWER)
            self._correction = self._inlet.time_correction(ANSWER) if local_clock else 0.0

    def pull(self) -> list[Marker]:
        if self.lost or not self._inlet.samples_available():
            return []
        try:
            rows, stamps = self._inlet.pull_chunk(as_numpy=True)
        except UNREACHABLE:
            self.lost = True
            return []
        return [
            Marker(float(stamp) + self._correction, " ".join(map(_text, row)))
            for row, stamp in zip(rows, stamps, strict=True)
        ]


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
