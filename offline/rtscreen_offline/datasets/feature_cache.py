"""The features of one recording, made by the bedside's own stages and kept on disk."""

import hashlib
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from rtscreen.atomic import atomic_path, write_whole
from rtscreen.derived import tag, tagged
from rtscreen.errors import UserError
from rtscreen.features.extractor import TwoStepExtractor
from rtscreen.layout.chunk import Picker
from rtscreen.layout.electrodes import pick
from rtscreen.layout.header import Layout
from rtscreen.scoring.self_test import probe, reference_features
from rtscreen.scoring.windows import recording_windows
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.phases import ScoredPhase
from rtscreen.user_dirs import cache_folder
from rtscreen.values import Array, Value
from rtscreen.verdicts.evidence import UNSCORED
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.datasets.duplicates import fingerprint
from rtscreen_offline.disk_cache import file_digest, source_digest
from rtscreen_offline.recipes.recipe import Recipe

SIGNAL_PATH = (  # the packages whose code decides a recording's features
    *(f"rtscreen.{name}" for name in ("layout", "files", "stages", "features", "scoring")),
    *(f"rtscreen_offline.{name}" for name in ("cohorts", "datasets")),
)
BATCH = 8  # windows whose features are made at once
SLACK = 0.02  # seconds by which a window may jut out of its span


class RecordingInfo(Value, frozen=True):
    """What is known of a recording beside its features."""

    layout: Layout
    electrodes: tuple[str, ...]  # those that the recipe uses
    columns: int
    seconds: float
    recorded: str | None
    shapes: dict[str, tuple[int, ...]]  # of the network's inputs
    stored: dict[str, tuple[int, ...]]  # of what they are drawn from; mostly, the same
    starts: tuple[float, ...]  # of the usable windows
    stretches: tuple[int, ...]  # how many of them follow each other without a break or artefact
    fingerprint: bytes
    unusable: dict[str, int]  # windows, by reason
    phases: tuple[tuple[ScoredPhase, int], ...] = ()  # in order, each with its number of windows
    noticed: bool = False  # whether the reader had something to say about the file


@dataclass(frozen=True)
class CachedRecording:
    """An entry's usable windows. They are read as needed, so memory is not the cohort's size."""

    entry: Entry
    info: RecordingInfo
    key: str  # changes with anything that could change the features
    path: Path
    _: KW_ONLY
    skipped: int = 0  # the windows in the file before its first
    draw: Callable[[dict[str, Array]], dict[str, Array]] = dict  # stored fields to inputs

    def __len__(self) -> int:
        return len(self.info.starts)

    def read(self, first: int, count: int) -> Array:
        """Reads `count` windows as records, with the fields of `info.stored`."""
        record = _record(self.info.stored)
        offset = (self.skipped + first) * record.itemsize
        return np.fromfile(self.path, record, count, offset=offset)

    def read_rows(self, first: int, count: int) -> Array:
        """Reads the same as (windows, values)."""
        return self.read(first, count).view(np.float32).reshape(count, -1)

    def spans(self) -> Iterator[tuple[int, int]]:
        """Yields the first window and the length of each unbroken stretch."""
        first = 0
        for length in self.info.stretches:
            yield first, length
            first += length

    def part(self, first: int, stop: int) -> "CachedRecording":
        """Returns the windows from `first` up to `stop`, as a recording."""
        overlaps = (min(stop, at + length) - max(first, at) for at, length in self.spans())
        stretches = tuple(length for length in overlaps if length > 0)
        counts = [(p, min(stop, at + size) - max(first, at)) for p, at, size in self._blocks()]
        info = msgspec.structs.replace(
            self.info,
            starts=self.info.starts[first:stop],
            stretches=stretches,
            phases=tuple((phase, count) for phase, count in counts if count > 0),
        )
        key = f"{self.key}-{first}-{stop}"
        return replace(self, info=info, key=key, skipped=self.skipped + first)

    def _blocks(self) -> Iterator[tuple[ScoredPhase, int, int]]:
        first = 0
        for phase, length in self.info.phases:
            yield phase, first, length
            first += length

    def by_phase(self, window_seconds: float) -> list["CachedRecording"]:
        """Splits a guided session by phase, keeping the phases of its row's condition, if any."""
        entry, starts, parts = self.entry, self.info.starts, []
        for phase, first, length in self._blocks():
            span = starts[first], starts[first + length - 1] + window_seconds
            phased = replace(entry, condition=phase.condition, phase=phase.name, span=span)
            parts += [replace(self.part(first, first + length), entry=phased)] if phase.name else []
        wanted = [part for part in parts if part.entry.is_in(entry.condition)]
        if not entry.condition or wanted:
            return wanted or parts or [self]
        if parts and not entry.span:
            known = ", ".join(dict.fromkeys(part.entry.phase for part in parts))
            raise UserError(f"it has no clean phase {entry.condition}; it has {known}.")
        return [self]


def _record(shapes: dict[str, tuple[int, ...]]) -> np.dtype[np.void]:
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


def recipe_key(recipe: Recipe) -> bytes:
    """Hashes the settings of the signal path, and the code that reads files and makes features."""
    digest = hashlib.sha256(msgspec.json.encode((recipe.graph, recipe.features, recipe.zero_phase)))
    digest.update(source_digest(*SIGNAL_PATH).encode())
    for values in reference_features(recipe.graph, recipe.features, 1).values():
        digest.update(np.array(probe(values), np.float16).tobytes())  # the libraries' part
    return digest.digest()


def two_step_extractor(recipe: Recipe) -> TwoStepExtractor:
    graph = recipe.graph
    extract = recipe.features.build(graph.names, graph.sfreq, graph.samples)
    return extract if isinstance(extract, TwoStepExtractor) else TwoStepExtractor(extract, dict)


def write_features(
    extract: TwoStepExtractor, signals: Sequence[Array] | Array, file: BinaryIO
) -> dict[str, Array]:
    """Appends a record for each window. Returns the fields of the last few."""
    stored: dict[str, Array] = {}
    for first in range(0, len(signals), BATCH):
        stored = extract.measure(np.array(signals[first : first + BATCH]))
        np.hstack([v.reshape(len(v), -1) for v in stored.values()]).tofile(file)
    return stored


class Cache:
    """Makes and stores the features of one recipe. A file of many entries is hashed once."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._key = recipe, recipe_key(recipe)
        self._digests: dict[Path, bytes] = {}
        self._extract = two_step_extractor(recipe)

    def recording(self, entry: Entry) -> CachedRecording:
        """Returns the entry's features, which are computed only if they are not on disk yet."""
        if entry.file not in self._digests:
            digests = {file: file_digest(file) for file in entry.files()}
            largest = max(digests, key=lambda file: file.stat().st_size)
            self._digests[entry.file] = b"".join([digests[largest], *digests.values()])
        reading = repr((entry.overrides, entry.part, entry.file.suffix)).encode()
        key = hashlib.sha256(self._key + reading + self._digests[entry.file]).hexdigest()[:32]
        key = tagged(tag(self._digests[entry.file]), key)
        path = cache_folder("features") / f"{key}.f32"
        if not (info := stored_info(path)):
            with atomic_path(path) as temporary:
                info = self._extract_to(temporary, entry)
            write_whole(path.with_suffix(".json"), msgspec.json.encode(info))
        whole = CachedRecording(entry, info, key, path, draw=self._extract.draw)
        if entry.span is None:
            return whole
        start, end = entry.span
        if start >= info.seconds and not any(at >= start for at in info.starts):
            raise UserError(f"it starts at {start:g} s, but the file has {info.seconds:g} s.")
        first = bisect(info.starts, start - SLACK)
        stop = bisect(info.starts, end - self._recipe.graph.seconds + SLACK)
        return whole.part(first, max(first, stop))

    def _extract_to(self, path: Path, entry: Entry) -> RecordingInfo:
        recording, recipe = entry.whole(), self._recipe
        layout = recording.layout
        names = tuple(layout.names[i] for i in pick(layout.names, recipe.graph.electrodes))
        first_electrode = Picker([layout.eeg[layout.names.index(names[0])]])
        stored: dict[str, Array] = {}
        starts: list[float] = []
        stretches: list[int] = []
        prints: list[bytes] = []
        unusable: Counter[str] = Counter()
        phases: list[tuple[ScoredPhase, int]] = []
        previous, state = -2, FittedState(entry.file)
        read = recording_windows(recording, recipe.graph, state, zero_phase=recipe.zero_phase)
        with path.open("wb") as file:
            for stretch, labelled in read:
                reasons = (window.reason if phase else UNSCORED for window, phase in labelled)
                unusable.update(filter(None, reasons))
                scored = [
                    (window, phase) for window, phase in labelled if phase and not window.reason
                ]
                usable = [window for window, _ in scored]
                previous = -2 if stretch.fresh else previous
                if usable:
                    signal = first_electrode(stretch.samples)[0]
                    prints.append(fingerprint(signal, stretch.first, layout.sfreq))
                for window, phase in scored:
                    follows = window.index == previous + 1
                    stretches.append(stretches.pop() + 1 if follows else 1)
                    same = bool(phases) and phases[-1][0] == phase
                    phases.append((phase, phases.pop()[1] + 1 if same else 1))
                    starts.append(window.start)
                    previous = window.index
                signals = [window.signal for window in usable]
                stored = write_features(self._extract, signals, file) or stored
        inputs = self._extract.draw({name: v[:1] for name, v in stored.items()}) if stored else {}
        return RecordingInfo(
            layout,
            names,
            len(recording.header.columns),
            recording.seconds,
            recording.header.recorded,
            {name: values.shape[1:] for name, values in inputs.items()},
            {name: values.shape[1:] for name, values in stored.items()},
            tuple(starts),
            tuple(stretches),
            b"".join(prints),
            dict(unusable),
            tuple(phases),
            bool(recording.contents.notices),
        )


def stored_info(features: Path) -> RecordingInfo | None:
    """Reads what is known of cached features. Returns None unless both files are complete."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        info = msgspec.json.decode(features.with_suffix(".json").read_bytes(), type=RecordingInfo)
        if features.stat().st_size == len(info.starts) * _record(info.stored).itemsize:
            return info
    return None
