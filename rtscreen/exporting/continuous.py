"""A recording's EEG in microvolts, placed in time as a session's events are."""

import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.events import Artefact, Event, Gap, Mark
from rtscreen.exporting.annotations import Note, rejections, with_bad_spans, with_phase_durations
from rtscreen.files.bad_marks import bad_electrodes, numbered
from rtscreen.files.discontinuities import FILLED, JOINED
from rtscreen.files.recording import Recording
from rtscreen.layout.chunk import Chunk, Picker
from rtscreen.measures.montage import Montage
from rtscreen.scoring.measurer import Measurer
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.stages.timeline import Timeline
from rtscreen.values import Array

INVALID = "BAD_invalid"  # where only some electrodes have no value
MAX_VALUES = 2**28  # 2 GB in memory: 8 hours of 32 channels at 256 Hz


class Track:
    def __init__(self, recording: Recording) -> None:
        self.layout, self._recording = recording.layout, recording
        self.unit = "uV" if self.layout.calibrated else "counts"
        contents = recording.contents
        self.names = Montage(self.layout).names  # no two alike
        self.bad_electrodes = list(dict.fromkeys(bad_electrodes(contents.bad_spans)))
        signal = SignalEvents(self.layout, numbered(contents.markers), scoring=False)
        measurer = Measurer(self.layout)
        events: list[Event] = []
        for stretch in Timeline(self.layout).runs(recording.chunks()):
            events += [*signal.push(stretch), *measurer.push(stretch)]
        events += [*signal.finish(), *measurer.finish()]
        end = self.seconds = signal.seconds
        self.gaps = [event for event in events if isinstance(event, Gap)]
        marks = [(e.start, contents.markers[int(e.text)]) for e in events if isinstance(e, Mark)]
        notes = [Note(start, contents.durations.get(m, 0.0), m.text) for start, m in marks]
        artefacts = [event for event in events if isinstance(event, Artefact)]
        self.notes = with_bad_spans(with_phase_durations(notes, end), contents.bad_spans, end)
        self.notes += rejections(artefacts, contents.bad_spans, self.names, end)

    def pieces(self) -> Iterator[tuple[float, Array]]:
        """Yield each piece's start and its (electrodes, samples). Unmeasured values are NaN."""
        pick, used = Picker(self.layout.eeg), 0
        originals: deque[Array] = deque()  # kept because the timeline zeroes invalid values

        def chunks() -> Iterator[Chunk]:
            for chunk in self._recording.chunks():
                originals.append(pick(chunk.samples))
                yield chunk

        for stretch in Timeline(self.layout).runs(chunks()):
            if not (count := len(stretch.stamps)):
                continue
            while originals[0].shape[1] < used + count:
                rest = originals.popleft()[:, used:]
                originals[0], used = np.hstack((rest, originals[0])), 0
            original, used = originals[0][:, used : used + count], used + count
            yield stretch.start, np.where(original == pick(stretch.samples), original, np.nan)

    def label(self) -> str:
        """Name the recording by a hash of its samples, since its file name may be a person's."""
        sha256 = hashlib.sha256()
        for _, piece in self.pieces():
            sha256.update(np.ascontiguousarray(piece.T, "<f8").tobytes())
        return sha256.hexdigest()[:12]

    def filled(self, multiple: int = 1) -> tuple[Array, list[Note]]:
        """Return one array whose gaps hold the last value, and MNE-style annotations of them."""
        sfreq, width = self.layout.sfreq, len(self.layout.eeg)
        total = -(-round(self.seconds * sfreq) // multiple) * multiple
        if total * width > MAX_VALUES:
            raise UserError(
                f"with its gaps, the recording has more than the limit of {MAX_VALUES} values for "
                "a signal held in memory. `rtscreen export --format csv` has no limit."
            )
        signal = np.full((width, total), np.nan)
        for start, piece in self.pieces():
            first = min(round(start * sfreq), total - piece.shape[1])
            signal[:, first : first + piece.shape[1]] = piece
        notes = list(self.notes)
        notes += [Note(g.start, 0.0, JOINED) for g in self.gaps if g.seconds * sfreq < 0.5]
        empty = np.isnan(signal)
        everywhere = empty.all(axis=0)
        for missing, text in (
            (everywhere, FILLED),
            (empty[empty.mean(1) < 1].any(0) & ~everywhere, INVALID),
        ):
            edges = np.flatnonzero(np.diff(missing, prepend=False, append=False)).reshape(-1, 2)
            notes += [Note(a / sfreq, (b - a) / sfreq, text) for a, b in edges.tolist()]
        for row, holes in zip(signal, empty, strict=True):
            if holes.any():
                known = np.where(holes, holes.argmin(), np.arange(total))
                row[:] = np.nan_to_num(row[np.maximum.accumulate(known)])
        return signal, sorted(notes, key=lambda note: note.onset)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Open an export for writing. An existing file is never overwritten."""
    try:
        with atomic_path(path, overwrite=False) as temporary, temporary.open("wb") as file:
            yield file
    except FileExistsError as error:
        raise UserError(f"{path} exists, and is kept. Give another --out.") from error
