"""A recording's EEG in microvolts, placed in time as a session's events are."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.events import Gap, Mark
from rtscreen.files.discontinuities import FILLED, JOINED, Annotation
from rtscreen.files.recording import Recording
from rtscreen.layout.chunk import Chunk, Picker
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.stages.timeline import Timeline
from rtscreen.values import Array

MAX_VALUES = 2**28  # 2 GB in memory: 8 hours of 32 channels at 256 Hz


class Track:
    def __init__(self, recording: Recording) -> None:
        self.layout, self._recording = recording.layout, recording
        self.unit = "uV" if self.layout.calibrated else "counts"
        self.marks: list[Mark] = []
        self.gaps: list[Gap] = []
        watch = SignalEvents(self.layout, recording.contents.markers, scoring=False)
        for run in Timeline(self.layout).runs(recording.chunks()):
            events = list(watch.push(run))
            self.marks += [event for event in events if isinstance(event, Mark)]
            self.gaps += [event for event in events if isinstance(event, Gap)]
        self.marks += [event for event in watch.finish() if isinstance(event, Mark)]
        self.seconds = watch.seconds

    def pieces(self) -> Iterator[tuple[float, Array]]:
        """Each one's start, and its (electrodes, samples). What was never measured is NaN."""
        pick, seen = Picker(self.layout.eeg), 0
        held: deque[Array] = deque()  # the timeline zeroes what is invalid, so keep the originals

        def chunks() -> Iterator[Chunk]:
            for chunk in self._recording.chunks():
                held.append(pick(chunk.samples))
                yield chunk

        for run in Timeline(self.layout).runs(chunks()):
            if not (count := len(run.stamps)):
                continue
            while held[0].shape[1] < seen + count:
                rest = held.popleft()[:, seen:]
                held[0], seen = np.hstack((rest, held[0])), 0
            original, seen = held[0][:, seen : seen + count], seen + count
            yield run.start, np.where(original == pick(run.samples), original, np.nan)

    def filled(self, multiple: int = 1) -> tuple[Array, list[Annotation]]:
        """One array whose gaps hold the last value, and annotations that mark them as MNE does."""
        sfreq, width = self.layout.sfreq, len(self.layout.eeg)
        total = -(-round(self.seconds * sfreq) // multiple) * multiple
        if total * width > MAX_VALUES:
            raise UserError(
                f"with its gaps, the recording has more than the limit of {MAX_VALUES} values for "
                "this format. Use --format csv."
            )
        signal = np.full((width, total), np.nan)
        for start, piece in self.pieces():
            first = min(round(start * sfreq), total - piece.shape[1])
            signal[:, first : first + piece.shape[1]] = piece
        notes = [Annotation(mark.start, 0.0, mark.text) for mark in self.marks]
        notes += [Annotation(g.start, 0.0, JOINED) for g in self.gaps if g.seconds * sfreq < 0.5]
        empty = np.isnan(signal)
        everywhere = empty.all(axis=0)
        for missing, text in (
            (everywhere, FILLED),
            (empty[empty.mean(1) < 1].any(0) & ~everywhere, "BAD_invalid"),
        ):
            edges = np.flatnonzero(np.diff(missing, prepend=False, append=False)).reshape(-1, 2)
            notes += [Annotation(a / sfreq, (b - a) / sfreq, text) for a, b in edges.tolist()]
        for row, holes in zip(signal, empty, strict=True):
            if holes.any():
                known = np.where(holes, holes.argmin(), np.arange(total))
                row[:] = np.nan_to_num(row[np.maximum.accumulate(known)])
        return signal, sorted(notes)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Open an export for writing. An existing file is never overwritten."""
    try:
        with atomic_path(path, overwrite=False) as temporary, temporary.open("wb") as file:
            yield file
    except FileExistsError as error:
        raise UserError(f"{path} exists, and is kept. Give another --out.") from error
