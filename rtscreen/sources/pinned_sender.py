"""Recognises an LSL sender after a break, so that no other headset's signal continues a session."""

from __future__ import annotations

from typing import NamedTuple

from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.header import Header
from rtscreen.sources.discovery import ANSWER, UNREACHABLE, describe, look
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.source_ids import is_generated, names_a_headset


class Stranger(NamedTuple):
    """A sender under our stream's name that is not shown to be ours."""

    why: str  # completes "Another sender has its name, but ..."
    final: bool = False  # whether ours can no longer be recognised, even if it is started again


class Pin:
    def __init__(self, stream: pylsl.StreamInfo, header: Header, *, markers: bool = False) -> None:
        """A sender of `markers` is a program, not a headset, so its id need not name one."""
        self.stream, self._header, self._markers = stream, header, markers
        ids = (header.serial or "", stream.source_id())
        self._by_serial, self._by_id = (names_a_headset(text, stream.name()) for text in ids)
        self._spoke = self._connected = pylsl.local_clock()
        self._frozen = False
        self._shared = False  # whether two senders have had its id at once
        self._strangers: dict[str, Stranger] = {}  # by uid

    @property
    def sender(self) -> str:
        """The identity to record. If nothing identifies the headset, it has the outlet's uid."""
        uid = "" if self._by_serial or self._by_id else self.stream.uid()
        return " ".join(filter(None, (self._header.serial, self.stream.source_id(), uid)))

    def held(self, since: float, *, spoke: bool) -> None:
        """Note that the connection was up at `since` (LSL's clock), and whether data came."""
        self._connected = since
        if spoke:
            self._spoke, self._frozen = since, False

    def search(self, *, connected: bool) -> pylsl.StreamInlet | Stranger | None:
        """Return a new inlet on our sender, a stranger that has its name, or None if no news."""
        old, began = self.stream, pylsl.local_clock()
        streams = self._look()
        named = [stream for stream in streams if stream.name() == old.name()]
        ours = [stream for stream in named if stream.uid() == old.uid()]
        if connected:
            self._frozen = not ours
            if ours:
                self.held(began, spoke=True)
                return None
        if not self._shared and self._id_taken_twice(streams):
            # One look can hear a sender as it stops and then its restart, so look again.
            self._shared = self._id_taken_twice(self._look())
        for stream in ours or named:
            if stream.uid() in self._strangers:
                continue
            try:
                inlet, header = describe(stream)
                stranger = None if ours else self._objection(stream, header)
                if not stranger and self._markers:  # markers are queued only once it is open
                    inlet.open_stream(ANSWER)
                stranger = stranger or (None if ours else self._overlap(stream, inlet))
            except (UserError, *UNREACHABLE):
                continue
            if not stranger:
                self.stream = stream
                self.held(pylsl.local_clock(), spoke=True)
                return inlet
            self._strangers[stream.uid()] = stranger
        return next(filter(None, (self._strangers.get(stream.uid()) for stream in named)), None)

    def _look(self) -> list[pylsl.StreamInfo]:
        return [stream for stream in look() if stream.type() == self.stream.type()]

    def _id_taken_twice(self, streams: list[pylsl.StreamInfo]) -> bool:
        """Marker programs on other computers, or under other names, may share an id."""
        old = self.stream
        twins = [stream for stream in streams if stream.source_id() == old.source_id()]
        if self._markers:
            twins = [s for s in twins if (s.name(), s.hostname()) == (old.name(), old.hostname())]
        return len(twins) > 1

    def _objection(self, stream: pylsl.StreamInfo, header: Header) -> Stranger | None:
        old, known = self.stream, self._header
        ids = stream.source_id(), old.source_id()
        nameless = not (self._markers or self._by_serial or self._by_id)
        if stream.hostname() != old.hostname():
            return Stranger("it runs on another computer", nameless)
        if header.serial != known.serial:
            return Stranger("its serial number differs", nameless)
        if ids[0] != ids[1] and not (self._by_serial or all(map(is_generated, ids))):
            return Stranger("its source id differs", nameless)
        if self._shared and not self._by_serial:
            return Stranger("two senders have had its source id at once", final=True)
        if self._markers:
            return None
        if (
            replace(header, origin=known.origin) != known
            or stream.channel_format() != old.channel_format()
        ):
            return Stranger(
                f"it has {len(header.columns)} channels at {header.sfreq or 0:g} Hz, where there "
                f"were {len(known.columns)} at {known.sfreq or 0:g} Hz, or other labels",
                final=True,
            )
        if nameless:
            return Stranger(
                f"its source id ({ids[0] or 'none'}) does not tell one headset from another", True
            )
        return None

    def _overlap(self, stream: pylsl.StreamInfo, inlet: pylsl.StreamInlet) -> Stranger | None:
        """A stream that ran at the same time as our sender is no restart of it, whatever its id."""
        alive = self._spoke if self._frozen else self._connected
        if stream.created_at() + inlet.time_correction(ANSWER) > alive:
            return None
        self._shared, self._by_serial = True, False
        return Stranger("it was running while the first still was", final=True)
