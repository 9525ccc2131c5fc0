"""The spectrum of every electrode of a recording, as it was recorded."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from rtscreen.derived import tagged
from rtscreen.features.periodogram import Periodogram
from rtscreen.files.recording import Recording
from rtscreen.layout.chunk import Picker
from rtscreen.user_dirs import cache_folder
from rtscreen.values import Array
from rtscreen_offline.datasets.dataset import by_recording
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.disk_cache import code_key, digest, keep, kept
from rtscreen_offline.forks import cached_ahead

SECONDS = 2
HZ = np.arange(1, 65 * SECONDS + 1) / SECONDS


class CohortSpectra(NamedTuple):
    electrodes: tuple[str, ...]  # those that every recording has
    decibels: Array  # (recordings, electrodes, HZ); NaN where a recording holds nothing


def raw_spectra(recordings: Sequence[CachedRecording], workers: int | None = None) -> CohortSpectra:
    layouts = [source.info.layout.names for source in recordings]
    shared = tuple(name for name in layouts[0] if all(name in names for names in layouts))
    groups = by_recording(recordings)
    found: dict[int, Array] = {}
    for group in cached_ahead(groups, _cached, lambda parts: parts[0].entry.file, "Audit", workers):
        found.update(zip(map(id, group), _cached(group), strict=True))
    spectra = zip((found[id(source)] for source in recordings), layouts, strict=True)
    rows = [spectrum[[names.index(name) for name in shared]] for spectrum, names in spectra]
    return CohortSpectra(shared, np.array(rows))


def _cached(parts: Sequence[CachedRecording]) -> list[Array]:
    """Return the spectra of the parts of one recording, which is opened once at most."""
    folder, whole, spectra = cache_folder("spectra"), cache(parts[0].entry.whole), []
    for source in parts:
        file = folder / tagged(source.key, digest(code_key(), source.key))
        if (content := kept(file)) is None:
            alike = source.entry.overrides == parts[0].entry.overrides
            spectrum = _spectrum(source.entry.open(whole() if alike else None))
            keep(file, content := msgspec.msgpack.encode(spectrum.tolist()))
        spectra.append(np.array(msgspec.msgpack.decode(content), np.float32))
    return spectra


def _spectrum(recording: Recording) -> Array:
    """Return the median spectrum of 2 s windows in dB, which artefacts and gaps hardly move."""
    layout = recording.layout
    size, pick = round(SECONDS * layout.sfreq), Picker(layout.eeg)
    below = HZ[layout.sfreq / 2 > HZ]
    periodogram = Periodogram(layout.sfreq, size)
    total, count = np.zeros((len(layout.eeg), len(below))), np.zeros((len(layout.eeg), 1))
    for chunk in recording.chunks():
        if not (whole := len(chunk.samples) // size):
            continue
        windows = pick(chunk.samples[: whole * size]).reshape(-1, whole, size)
        amplitudes = np.nan_to_num(np.abs(periodogram.transform(windows)))
        power = np.median(amplitudes[..., 1 : len(below) + 1], axis=1) ** 2
        live = (power > 0).all(axis=1)
        total[live] += whole * 10 * np.log10(power[live])
        count[live] += whole
    decibels = np.full((len(layout.eeg), len(HZ)), np.nan)
    np.divide(total, count, out=decibels[:, : len(below)], where=count > 0)
    return decibels
