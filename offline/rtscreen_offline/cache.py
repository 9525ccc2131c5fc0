"""The features of one recording, made by the bedside's own stages and kept on disk."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import msgspec
import numpy as np

import rtscreen
from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import Layout
from rtscreen.places import cache_folder
from rtscreen.scoring.reference import probe, reference_features
from rtscreen.stages.graph import Graph
from rtscreen.stages.timeline import Timeline
from rtscreen.values import Array, Value
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.duplicates import fingerprint
from rtscreen_offline.recipe import Recipe

BATCH = 8  # windows whose features are made at once


class Facts(Value, frozen=True):
    """What is known of a recording beside its features."""

    layout: Layout
    electrodes: tuple[str, ...]  # those that the recipe took
    columns: int
    seconds: float
    recorded: str | None
    shapes: dict[str, tuple[int, ...]]
    starts: tuple[float, ...]  # of the usable windows
    stretches: tuple[int, ...]  # how many of them follow each other without a break or artefact
    fingerprint: tuple[int, ...]


@dataclass(frozen=True)
class Take:
    """A recording's usable windows. They are read as needed, so memory is not the cohort's size."""

    entry: Entry
    facts: Facts
    key: str  # changes with anything that could change the features
    path: Path

    def __len__(self) -> int:
        return len(self.facts.starts)

    def read(self, first: int, count: int) -> Array:
        """Records, with one field to an input."""
        record = _record(self.facts.shapes)
        return np.fromfile(self.path, record, count, offset=first * record.itemsize)

    def spans(self) -> Iterator[tuple[int, int]]:
        """The first window and the length of each stretch."""
        first = 0
        for length in self.facts.stretches:
            yield first, length
            first += length


def _record(shapes: dict[str, tuple[int, ...]]) -> np.dtype[np.void]:
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


def recipe_key(recipe: Recipe) -> bytes:
    """The settings of the signal path, and the code that reads files and makes features."""
    digest = hashlib.sha256(msgspec.json.encode((recipe.graph, recipe.features)))
    ours, runtime = Path(__file__).parent, Path(rtscreen.__file__).parent
    folders = [ours / "cohorts", *(runtime / n for n in ("layout", "files", "stages", "features"))]
    sources = [ours / "cache.py", ours / "duplicates.py"]
    for source in sources + sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(source.read_bytes())
    for values in reference_features(recipe.graph, recipe.features, 1).values():
        digest.update(np.array(probe(values), np.float16).tobytes())  # the libraries' part
    return digest.digest()


def take(entry: Entry, recipe: Recipe, settings_key: bytes) -> Take:
    """The entry's features, from the cache if they are there."""
    digest = hashlib.sha256(settings_key)
    labelling = ("file", "participant", "labels")
    digest.update(
        repr([getattr(entry, f.name) for f in fields(entry) if f.name not in labelling]).encode()
    )
    digest.update(entry.file.suffix.encode())
    for file in entry.files():
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    key = digest.hexdigest()[:32]
    path = cache_folder("features") / f"{key}.f32"
    facts = path.with_suffix(".json")
    if not (facts.exists() and path.exists()):
        partial = path.with_suffix(f".{os.getpid()}")
        try:
            made = msgspec.json.encode(_extract(entry, recipe, partial))
            partial.replace(path)
            partial.write_bytes(made)
            partial.replace(facts)
        finally:
            partial.unlink(missing_ok=True)
    return Take(entry, msgspec.json.decode(facts.read_bytes(), type=Facts), key, path)


def _extract(entry: Entry, recipe: Recipe, path: Path) -> Facts:
    recording, settings = entry.open(), recipe.graph
    layout = recording.layout
    graph = Graph(settings, layout)
    extract = recipe.features.build(settings.names, settings.sfreq, settings.samples)
    first_electrode = Picker([layout.eeg[layout.names.index(graph.names[0])]])
    shapes: dict[str, tuple[int, ...]] = {}
    starts: list[float] = []
    stretches: list[int] = []
    shingles: set[int] = set()
    previous = -2
    with path.open("wb") as file:
        for run in Timeline(layout).runs(recording.chunks()):
            cuts = [cut for cut in graph.push(run) if cut.reason is None]
            previous = -2 if run.fresh else previous
            if cuts:
                shingles |= fingerprint(first_electrode(run.samples)[0])
            for cut in cuts:
                stretches.append(stretches.pop() + 1 if cut.index == previous + 1 else 1)
                starts.append(cut.start)
                previous = cut.index
            for first in range(0, len(cuts), BATCH):
                features = extract(np.array([cut.signal for cut in cuts[first : first + BATCH]]))
                shapes = {name: values.shape[1:] for name, values in features.items()}
                np.hstack([v.reshape(len(v), -1) for v in features.values()]).tofile(file)
    return Facts(
        layout,
        graph.names,
        len(recording.header.columns),
        recording.seconds,
        recording.header.recorded,
        shapes,
        tuple(starts),
        tuple(stretches),
        tuple(sorted(shingles)),
    )
