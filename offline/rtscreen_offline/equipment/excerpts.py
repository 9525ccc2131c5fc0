"""A short stretch of each person's signal, as recorded and after each change, as features."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from rtscreen.atomic import atomic_path, write_whole
from rtscreen.derived import tagged
from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import Electrode, Layout
from rtscreen.stages.filter import BandPass
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.gate import TYPICAL_RMS_UV
from rtscreen.stages.graph import Graph
from rtscreen.stages.timeline import Contiguous, Timeline
from rtscreen.user_dirs import cache_folder
from rtscreen.values import Array
from rtscreen_offline.datasets.feature_cache import (
    CachedRecording,
    stored_info,
    two_step_extractor,
    write_features,
)
from rtscreen_offline.disk_cache import digest, source_digest
from rtscreen_offline.equipment.changes import Raw, changes
from rtscreen_offline.forks import cached_ahead
from rtscreen_offline.recipes.recipe import Recipe

SECONDS = 16.0  # of each person, unless more is asked for
LEAD_SECONDS = 4.0  # before the excerpt, in which the filters settle
TAIL = 8  # samples after it, since a window's end is rounded differently at each rate


class Excerpt(NamedTuple):
    """The same windows once as recorded, and then once for each of `changes`."""

    source: CachedRecording
    recording: CachedRecording  # each repeat is one of its stretches
    changes: tuple[str, ...]


def chosen(recordings: Sequence[CachedRecording]) -> list[CachedRecording]:
    """Pick, for each person and label, the recording with the longest clean stretch."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.entry.participant, recording.entry.labels].append(recording)
    return [max(group, key=lambda each: max(each.info.stretches)) for group in groups.values()]


class Excerpts:
    """Makes the excerpts of one recipe, and keeps them beside the recordings' own features."""

    def __init__(self, recipe: Recipe, seconds: float = SECONDS) -> None:
        self._recipe, self._settings = recipe, recipe.graph
        self._windows = max(1, round(seconds / recipe.graph.seconds))
        self._code = source_digest("rtscreen_offline.equipment")
        self._extract = two_step_extractor(recipe)
        bands = (stage for stage in recipe.graph.stages if isinstance(stage, BandPass))
        self._changes = changes(max((band.high_hz for band in bands), default=0))
        self._graphs: dict[Layout, Graph] = {}

    def of(
        self, recordings: Sequence[CachedRecording], workers: int | None = None
    ) -> list[Excerpt]:
        """Return an excerpt of each person who has one."""
        sources = cached_ahead(
            chosen(recordings), self._cached, lambda each: each.entry.file, "Challenge", workers
        )
        with threadpool_limits(1):
            made = [self._cached(each) for each in sources]
        return [excerpt for excerpt in made if len(excerpt.recording)]

    def _cached(self, source: CachedRecording) -> Excerpt:
        key = tagged(source.key, digest(self._code, source.key, self._windows))
        path = cache_folder("features") / f"{key}.f32"
        held = [c for c in self._changes if 2 * c.highest_hz < source.info.layout.sfreq]
        if not (info := stored_info(path)):
            first, length = max(source.spans(), key=lambda span: min(span[1], self._windows))
            starts = np.array(source.info.starts[first : first + min(length, self._windows)])
            signals = np.array(list(self._repeats(source, starts, [c.name for c in held])))
            ready = np.isfinite(signals).all(axis=(0, 2, 3))  # ICA may still be learning
            with atomic_path(path) as temporary, temporary.open("wb") as file:
                write_features(self._extract, np.concatenate(signals[:, ready]), file)
            info = msgspec.structs.replace(
                source.info,
                starts=tuple(starts[ready].tolist()) * len(signals),
                stretches=(int(ready.sum()),) * len(signals),
                phases=(),
            )
            write_whole(path.with_suffix(".json"), msgspec.json.encode(info))
        recording = CachedRecording(source.entry, info, key, path, draw=source.draw)
        return Excerpt(source, recording, tuple(change.name for change in held))

    def _repeats(self, source: CachedRecording, starts: Array, names: list[str]) -> Iterator[Array]:
        """Yield the windows, (windows, electrodes, samples), as recorded and after each change."""
        if self._settings.learning_seconds:  # what a stage has learnt belongs to one head
            self._graphs.clear()
        raw, lead = self._read(source, starts[0], len(starts))
        wanted = slice(lead, lead + len(starts))
        yield (plain := self._filtered(source, raw)[wanted])
        if not source.info.layout.calibrated:
            raw = raw._replace(microvolt=float(np.median(plain.std(axis=2))) / TYPICAL_RMS_UV)
        for number, change in enumerate(self._changes):
            if change.name in names:
                rng = np.random.default_rng([number, *source.info.fingerprint[:16]])
                yield self._filtered(source, change.apply(raw, rng))[wanted]

    def _read(self, source: CachedRecording, start: float, windows: int) -> tuple[Raw, int]:
        """Read the model's electrodes. Also return how many windows come before `start`."""
        recording, settings = source.entry.whole(), self._settings
        layout, seconds = recording.layout, settings.samples / settings.sfreq
        pick = Picker([layout.eeg[layout.names.index(name)] for name in source.info.electrodes])
        lead = max(LEAD_SECONDS, settings.settling_seconds) + 2 * settings.learning_seconds
        began, parts = 0.0, list[Array]()
        for stretch in Timeline(layout).runs(recording.chunks()):
            if stretch.fresh:
                if stretch.start > start:
                    break
                began, parts = stretch.start, []
            parts.append(pick(stretch.samples))
            if sum(p.shape[1] for p in parts) / layout.sfreq > start - began + windows * seconds:
                break
        before = round((start - began) / seconds)
        kept = min(before, math.ceil(lead / seconds))
        first, stop = (round(n * seconds * layout.sfreq) for n in (before - kept, before + windows))
        signal = np.hstack(parts)[:, first:stop].astype(np.float64)
        missing = stop - first - signal.shape[1]
        signal = np.pad(signal - signal[:, :1], ((0, 0), (0, missing + TAIL)), "edge")
        return Raw(signal, layout.sfreq), kept

    def _filtered(self, source: CachedRecording, raw: Raw) -> Array:
        """Take the bedside's signal path. The gate is not asked: every repeat has every window."""
        names = source.info.electrodes
        eeg = tuple(map(Electrode, names, range(len(names))))
        layout = Layout(raw.sfreq, eeg, calibrated=source.info.layout.calibrated)
        if layout not in self._graphs:
            zero_phase = self._recipe.zero_phase
            self._graphs[layout] = Graph(
                self._settings, layout, FittedState(), zero_phase=zero_phase
            )
        graph, stamps = self._graphs[layout], np.arange(raw.signal.shape[1]) / raw.sfreq
        windows = graph.push(Contiguous(raw.signal.T, stamps, 0, 0.0, True, (), None))
        return np.array([window.signal for window in windows])
