"""Turns what MNE has opened into contents."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import mne
import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.damage import cut_short, refusing
from rtscreen.files.discontinuities import Annotation, annotated
from rtscreen.files.recording import BLOCK_VALUES, Contents
from rtscreen.files.references import referenced
from rtscreen.files.triggers import restless, steps, triggers
from rtscreen.layout.header import Column, Header
from rtscreen.layout.units import microvolts
from rtscreen.values import Array


def require(package: str, path: Path) -> None:
    if not find_spec(package):
        raise UserError(f'{path} needs the package {package}: pip install ".[formats]"')


@dataclass
class Opened:
    """A recording that MNE has opened. A format's reader corrects what MNE misses."""

    path: Path
    raw: mne.io.BaseRaw
    units: str | Sequence[str] = "µV"  # of the stored numbers, which MNE has scaled to volts
    whole: int | None = None  # the samples that are there, in a file that may be cut short
    references: Sequence[str] = ()  # one for each channel
    reference: str | None = None
    stim_markers: bool = True  # False where the annotations already hold the triggers

    def annotations(self) -> list[Annotation]:
        notes = self.raw.annotations
        onsets = (notes.onset - self.raw.first_time).tolist()
        texts = (str(text).removeprefix("Comment/") for text in notes.description)
        return list(map(Annotation, onsets, notes.duration.tolist(), texts))

    def contents(
        self, notes: Sequence[Annotation] | None = None, notices: Sequence[str] = ()
    ) -> Contents:
        raw, notices = self.raw, list(notices)
        notes = self.annotations() if notes is None else list(notes)
        samples = declared = int(raw.n_times)
        if self.whole is not None and self.whole < declared:
            notices.append(cut_short(self.path, samples := self.whole, declared))
        kinds = raw.get_channel_types()
        units = [self.units] * len(kinds) if isinstance(self.units, str) else self.units
        # MNE calls every channel EEG that it knows nothing about, so only its other types count.
        columns = tuple(
            Column(label, "" if kind == "stim" else unit, "" if kind == "eeg" else kind)
            for label, unit, kind in zip(raw.ch_names, units, kinds, strict=True)
        )
        gains = np.array([1e6 / (microvolts(column.unit) or 1e6) for column in columns])

        def values(start: int, stop: int) -> Array:
            with refusing(self.path):
                block: Array = raw.get_data(start=start, stop=stop, verbose="error").T
            block *= gains
            return block

        if self.stim_markers:
            for index in (i for i, kind in enumerate(kinds) if kind == "stim"):
                notes += self._triggers(index, samples, notes, notices)
        date, mains = raw.info["meas_date"], raw.info["line_freq"]
        header = Header(
            self.path.name,
            raw.info["sfreq"],
            columns,
            recorded=date and date.date().isoformat(),
            mains=int(mains) if mains in (50, 60) else None,
        )
        header = referenced(header, self.references, self.reference)
        return annotated(header, samples, values, notes, notices)

    def _triggers(
        self, index: int, samples: int, known: Sequence[Annotation], notices: list[str]
    ) -> list[Annotation]:
        raw, size = self.raw, BLOCK_VALUES // 8
        blocks = (
            raw.get_data([index], start, min(start + size, samples), verbose="error")[0]
            for start in range(0, samples, size)
        )
        if (channel := steps(blocks, sfreq := raw.info["sfreq"])) is None:
            notices.append(restless(raw.ch_names[index]))
            return []
        seen = {(round(note.onset * sfreq), note.text) for note in known}
        return [n for n in triggers(channel) if (round(n.onset * sfreq), n.text) not in seen]
