"""An LSL stream as a source. Stamps are taken raw: liblsl's dejitter erases gaps."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.remarks import remarks
from rtscreen.layout.resolve import resolve
from rtscreen.sources.discovery import ANSWER, LOOK, UNREACHABLE, describe, find, look
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.markers import COMPANION, END, MarkerInlet
from rtscreen.sources.pinned_sender import Pin, Stranger
from rtscreen.sources.pull import pull
from rtscreen.sources.source import Ended

SILENCE = 3.0  # seconds, after which we look for the sender anew
GRACE = 10.0  # seconds for our sender to come back, once another has its name
MAX_PULL = 4096


class LslSource:
    def __init__(self, name: str, overrides: Overrides = NO_OVERRIDES) -> None:
        stream = find(name)
        if stream.channel_format() == pylsl.cf_string:
            raise UserError(f"the stream {name} holds text, not EEG. Give it as --markers.")
        self._inlet: pylsl.StreamInlet | None
        self._inlet, header = describe(stream)
        self._pin = Pin(stream, header)
        self.header = replace(header, sender=self._pin.sender)
        self.layout = resolve(self.header, overrides)
        self._companion: MarkerInlet | None = None
        self._notes: list[Marker | str] = [*remarks(self.header, self.layout, overrides)]
        self._open = False
        self._ending = False
        self._last_heard = time.monotonic()
        self._displaced: float | None = None  # since when another sender has stood in for ours

    def read(self, timeout: float) -> Chunk | None:
        return self.read_batch(timeout, 0)

    def read_batch(self, timeout: float, count: int) -> Chunk | None:
        if self._inlet is not None:
            try:
                if not self._open:
                    self._subscribe(self._inlet)
                asked = pylsl.local_clock()
                if count > 0:
                    samples, stamps = pull(self._inlet, timeout, min(count, MAX_PULL))
                else:
                    samples, stamps = self._inlet.pull_chunk(timeout, MAX_PULL, min_samples=1)
            except UNREACHABLE:
                self._inlet = None
                self._drop_companion()
            else:
                self._pin.held(asked, spoke=len(stamps) > 0)
                if len(stamps):
                    self._last_heard, self._displaced = time.monotonic(), None
                    return Chunk(samples, stamps)
        if self._ending:  # the end was announced before this pull, which came back empty
            raise Ended
        self._pull_markers()
        if not self._ending and (
            self._inlet is None or time.monotonic() - self._last_heard > SILENCE
        ):
            self._reconnect()
        return None

    def _subscribe(self, inlet: pylsl.StreamInlet) -> None:
        if self.header.layout:  # our own sender: it starts as soon as the samples have a consumer
            self._subscribe_companion()
        inlet.open_stream(ANSWER)
        self._open, self._last_heard = True, time.monotonic()

    def _subscribe_companion(self) -> None:
        self._drop_companion()
        ours = self._pin.stream
        key = ours.name() + COMPANION, ours.source_id() + COMPANION, ours.hostname()
        for seconds in (LOOK, ANSWER):
            match = [s for s in look(seconds) if (s.name(), s.source_id(), s.hostname()) == key]
            if len(match) == 1:
                with suppress(UserError):
                    self._companion = MarkerInlet(match[0])
                    return
        self._notes.append(f"The markers of {self.header.name} are not found, and not recorded.")

    def _drop_companion(self) -> None:
        """Close the marker stream. Its notices are dropped: they would repeat those of the EEG."""
        if companion := self._companion:
            self._companion = None
            companion.close()
            self._add_notes(note for note in companion.pull() if isinstance(note, Marker))

    def _reconnect(self) -> None:
        name, self._last_heard = self.header.name, time.monotonic()
        match = self._pin.search(connected=self._inlet is not None)
        if match is None:
            self._displaced = None
        elif isinstance(match, Stranger):
            self._refuse(match)
        else:
            self._inlet, self._open, self._displaced = match, False, None
            self._notes.append(f"The stream {name} is back.")

    def _refuse(self, stranger: Stranger) -> None:
        """Raise, unless our own sender may still resume or be restarted; then only warn."""
        text = f"stream {self.header.name} has stopped. Another sender has its name, but "
        text += f"{stranger.why}. It may be another person's, so it is not used."
        hopeless = stranger.final and self._inlet is None
        if hopeless or (self._displaced and time.monotonic() - self._displaced > GRACE):
            raise UserError(f"the {text} What was recorded is kept. Start a new session.")
        if self._displaced is None:
            self._displaced = time.monotonic()
            self._notes.append(f"The {text} The session ends unless its own sender comes back.")

    def _pull_markers(self) -> None:
        self._add_notes(self._companion.pull() if self._companion else ())

    def _add_notes(self, notes: Iterable[Marker | str]) -> None:
        for note in notes:
            if isinstance(note, Marker) and note.text == END:
                self._ending = True
            else:
                self._notes.append(note)

    def notes(self) -> list[Marker | str]:
        self._pull_markers()
        notes, self._notes = self._notes, []
        return notes

    def close(self) -> None:
        self._inlet = None
        self._drop_companion()
