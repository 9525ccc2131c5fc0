"""An LSL stream as a source. Stamps are taken raw: liblsl's dejitter erases gaps."""

import time

import pylsl
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.sources.discovery import ANSWER, UNREACHABLE, describe, find, look
from rtscreen.sources.markers import COMPANION, END, MarkerInlet
from rtscreen.sources.pull import pull
from rtscreen.sources.source import Ended

SILENCE = 3.0  # seconds, after which we look for the sender anew
MAX_PULL = 4096


class LslSource:
    def __init__(self, name: str, overrides: Overrides = NO_OVERRIDES) -> None:
        self._stream = find(name)
        if self._stream.channel_format() == pylsl.cf_string:
            raise UserError(f"the stream {name} holds text, not EEG. Give it as --markers.")
        self._inlet: pylsl.StreamInlet | None
        self._inlet, self.header = describe(self._stream)
        self.layout = resolve(self.header, overrides)
        self.wanted = 0  # above 0, a read waits out its timeout for so many samples
        self._companion: MarkerInlet | None = None
        self._notes: list[Marker | str] = []
        self._open = False
        self._ending = False
        self._heard = time.monotonic()

    def read(self, timeout: float) -> Chunk | None:
        if self._inlet is not None:
            try:
                if not self._open:
                    self._subscribe(self._inlet)
                if self.wanted > 0:
                    samples, stamps = pull(self._inlet, timeout, min(self.wanted, MAX_PULL))
                else:
                    samples, stamps = self._inlet.pull_chunk(timeout, MAX_PULL, min_samples=1)
            except UNREACHABLE:
                self._inlet = None
            else:
                if len(stamps):
                    self._heard = time.monotonic()
                    return Chunk(samples, stamps)
        if self._ending:  # it was known before this last, empty pull
            raise Ended
        self._pull_markers()
        if not self._ending and (self._inlet is None or time.monotonic() - self._heard > SILENCE):
            self._reconnect()
        return None

    def _subscribe(self, inlet: pylsl.StreamInlet) -> None:
        if self.header.layout:  # our own sender: it starts as soon as the samples have a consumer
            wanted = self._stream.source_id() + COMPANION
            found = [stream for stream in look() if stream.source_id() == wanted]
            self._companion = MarkerInlet(found[0]) if len(found) == 1 else None
        inlet.open_stream(ANSWER)
        self._open, self._heard = True, time.monotonic()

    def _reconnect(self) -> None:
        """While the old sender may only be frozen, nothing but its own id can take its place."""
        old, self._heard = self._stream, time.monotonic()
        found = [s for s in look() if (s.name(), s.type()) == (old.name(), old.type())]
        same = [stream for stream in found if stream.uid() == old.uid()]
        if self._inlet is None:
            found = same or found
        else:
            found = [] if same else [s for s in found if s.source_id() == old.source_id() != ""]
        if len(found) != 1:
            return
        try:
            inlet, header = describe(found[0])
        except UserError:
            return
        header = replace(header, origin=self.header.origin)  # its id may be new
        if header != self.header or found[0].channel_format() != old.channel_format():
            raise UserError(
                f"the stream {header.name} came back changed: {len(header.columns)} channels at "
                f"{header.sfreq or 0:g} Hz, where it had {len(self.header.columns)} at "
                f"{self.header.sfreq or 0:g} Hz, or with other labels. Start a new session."
            )
        self._stream, self._inlet, self._open = found[0], inlet, False
        self._notes.append(f"The stream {header.name} is back.")

    def _pull_markers(self) -> None:
        for marker in self._companion.pull() if self._companion else ():
            if marker.text == END:
                self._ending = True
            else:
                self._notes.append(marker)

    def notes(self) -> list[Marker | str]:
        self._pull_markers()
        notes, self._notes = self._notes, []
        return notes

    def close(self) -> None:
        self._inlet = self._companion = None
