"""Plays stored or simulated samples in real time."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.files.recording import Recording
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Header, Layout
from rtscreen.sources.source import Ended
from rtscreen.stages.markers import MarkerQueue
from rtscreen.stages.timeline import TOLERANCE, stamp_unit
from rtscreen.stages.wild_stamps import WildStamps

PERIOD = 0.04  # seconds between chunks
LONGEST_WAIT = 5.0  # a longer gap keeps its length in the stamps, but is cut short in playing
RECORDING = "recording"  # a file's name as a source, since its real name may be a person's
LOOP_GAP = 1.0  # seconds between two passes of a loop, so that no window spans them


class Playback:
    def __init__(
        self,
        header: Header,
        layout: Layout,
        items: Iterable[Chunk | Marker | str],
        speed: float = 1.0,
        bad_spans: Sequence[BadSpan] = (),
    ) -> None:
        """`items` has stamps in seconds, and each marker before the chunk that it falls in."""
        if not 0 < speed < math.inf:
            raise UserError(f"--speed must be above 0, not {speed:g}.")
        self.header, self.layout, self.bad_spans = header, layout, bad_spans
        self._items, self._speed = iter(items), speed
        self._chunk = Chunk(np.empty((0, 0)), np.empty(0))
        self._due = np.empty(0)  # of each sample of the chunk, on the monotonic clock
        self._last: tuple[float, float] | None = None  # stamp and due time
        self._markers, self._sent = MarkerQueue(layout.sfreq), 0
        self._notes: list[Marker | str] = []
        self._next_read = 0.0

    def read(self, timeout: float) -> Chunk | None:
        while not len(self._due):
            self._load()
        time.sleep(min(timeout, max(0, max(self._due[0], self._next_read) - time.monotonic())))
        now = time.monotonic()
        count = int(self._due.searchsorted(now, "right"))
        if not count:
            return None
        chunk, self._chunk = self._chunk.part(0, count), self._chunk.part(count, None)
        self._due = self._due[count:]
        self._next_read = now + PERIOD if len(self._due) else now
        for seconds, marker in self._markers.reached(self._sent, chunk.stamps):
            sample = self._sent + round(seconds * self.layout.sfreq)
            self._notes.append(marker._replace(near=(sample, sample + 1)))
        self._sent += count
        return chunk

    def _load(self) -> None:
        item = next(self._items, None)
        if item is None:
            self._notes += self._markers.rest()
            raise Ended
        if isinstance(item, Marker):
            self._markers.add(item)
        elif isinstance(item, str):
            self._notes.append(item)
        else:
            stamp, due = self._last or (item.stamps[0], time.monotonic())
            steps = np.nan_to_num(np.diff(item.stamps, prepend=stamp))
            times = due + steps.clip(-TOLERANCE, LONGEST_WAIT).cumsum() / self._speed
            self._chunk, self._due = item, np.maximum.accumulate(times)
            self._last = item.stamps[-1], times[-1]

    def notes(self) -> list[Marker | str]:
        notes, self._notes = self._notes, []
        return notes

    def close(self) -> None:
        pass


def play(
    recording: Recording, speed: float = 1.0, start: float = 0.0, *, loop: bool = False
) -> Playback:
    """Make a recording a live source, from `start` seconds of samples on. Stamps start at 0."""
    if not 0 <= start < recording.seconds:
        raise UserError(f"--start must be from 0 to the recording's {recording.seconds:g} s.")
    first = min(round(start * recording.layout.sfreq), recording.contents.samples - 1)
    items = _nameless(_items(recording, first, loop), recording.header.name)
    header = replace(recording.header, name=RECORDING)
    bad_spans = () if first else recording.contents.bad_spans  # their times count from the start
    return Playback(header, recording.layout, items, speed, bad_spans)


def _nameless(items: Iterator[Chunk | Marker | str], name: str) -> Iterator[Chunk | Marker | str]:
    """Remove the file's name from notices and errors, which go into the session's log."""
    try:
        for item in items:
            yield item.replace(name, "The file") if isinstance(item, str) else item
    except UserError as error:
        raise UserError("the rest of the file is damaged, or changed while it was read.") from error


def _items(recording: Recording, first: int, loop: bool) -> Iterator[Chunk | Marker | str]:
    yield from recording.contents.notices
    stamps = next(recording.chunks(first)).stamps
    unit = stamp_unit(stamps, recording.layout.sfreq)
    markers = [
        marker
        for marker in recording.contents.markers
        if not first or (marker.near[1] >= first if marker.near else marker.stamp >= stamps[0])
    ]
    shift, moved = -stamps[0] * unit, -first  # of the stamps, and of the samples' numbers
    while True:
        for stamp, text, near in markers:
            yield Marker(stamp * unit + shift, text, near and (near[0] + moved, near[1] + moved))
        wild = WildStamps(recording.layout.sfreq, unit, TOLERANCE)  # or playing would wait for it
        for chunk in wild.mended(recording.chunks(first)):
            yield Chunk(chunk.samples, chunk.stamps * unit + shift)
        if not loop:
            return
        shift += (chunk.stamps[-1] - stamps[0]) * unit + LOOP_GAP
        moved += recording.contents.samples - first
