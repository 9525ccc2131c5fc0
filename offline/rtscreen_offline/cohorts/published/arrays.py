"""What the data sets that ship as arrays share: 128 Hz, microvolts, and ratings by trial."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents
from rtscreen.files.tables import Row
from rtscreen.layout.header import Column, Header
from rtscreen.values import Array
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.from_rows import listed
from rtscreen_offline.cohorts.labels import Wanted

SFREQ = 128.0
EPOC = ("AF3", "F7", "F3", "FC5", "T7", "P7", "O1", "O2", "P8", "T8", "FC6", "F4", "F8", "AF4")


def contents(file: Path, samples: Array, electrodes: Sequence[str]) -> Contents:
    if samples.ndim != 2 or samples.shape[1] != len(electrodes):
        raise UserError(f"a trial has the shape {samples.shape}, not {len(electrodes)} electrodes.")
    header = Header(file.name, SFREQ, tuple(Column(name, "uV", "EEG") for name in electrodes))
    return Contents(header, len(samples), lambda start, stop: samples[start:stop])


def loaded(file: Path, load: Callable[[Path], Any]) -> Any:
    """Return `load(file)`, cached so that all of a file's trials share one load."""
    status = file.stat()
    return _last(file, load, status.st_mtime_ns, status.st_size)


@lru_cache(1)
def _last(file: Path, load: Callable[[Path], Any], *version: int) -> Any:
    return load(file)


@contextmanager
def laid_out_as(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # scipy, h5py and pickle raise whatever their parsers trip over
        raise UserError(f"it is damaged, or not as {name} lays it out ({error}).") from error


def rated(
    cohort: Cohort,
    files: Sequence[Path],
    trials_of: Callable[[Path], Sequence[tuple[Entry, Mapping[str, float]]]],
    wanted: Wanted,
) -> Cohort:
    """Return `cohort` with each file's trials, labelled by ratings whose names hold cut-offs."""
    trials: list[tuple[Entry, Mapping[str, float]]] = []
    problems = []
    for file in files:
        try:
            with laid_out_as(cohort.name.upper()):
                trials += trials_of(file)
        except UserError as error:
            problems.append(f"{file.name}: {error}")
    rows = [
        Row(line, {name: str(float(value)) for name, value in ratings.items()})
        for line, (_, ratings) in enumerate(trials, 1)
    ]
    return listed(
        replace(cohort, problems=tuple(problems)),
        rows,
        wanted,
        lambda row: [trials[row.line - 1][0]],
    )
