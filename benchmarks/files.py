"""Readers against their libraries' own loads, and a long EDF. The real files: RTSCREEN_DATA."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import edfio
import h5py
import mne
import numpy as np
import pandas as pd
import pyxdf

from benchmarks.measure import medians, peak_megabytes, run_parts
from rtscreen.files import open_recording
from rtscreen.layout.header import Overrides
from tests.support.formats import WRITERS
from tests.support.signals import CAP, eeg

REAL = (
    *("bci2000.edf", "emotiv.edf", "nihon-kohden.EDF", "discontinuous.edf", "unicorn-raw.bdf"),
    *("test.vhdr", "unicorn.xdf", "muse.xdf", "grecorder.hdf5", "unicorn-raw.csv", "muselsl.csv"),
    *("emotiv.csv", "openbci.txt", "brainflow-lossy.csv"),
)
HINTS = {  # what pandas must be told
    "emotiv.csv": {"skiprows": 1},
    "openbci.txt": {"skiprows": 4},
    "brainflow-lossy.csv": {"sep": "\t", "header": None},
}


def _hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return file["RawData/Samples"][()]


def _library(path: Path) -> Callable[[], object]:
    match path.suffix:
        case ".csv" | ".txt":
            return lambda: pd.read_csv(path, low_memory=False, **HINTS.get(path.name, {}))
        case ".xdf":
            return lambda: pyxdf.load_xdf(path, dejitter_timestamps=False, synchronize_clocks=False)
        case ".hdf5":
            return lambda: _hdf5(path)
    return lambda: mne.io.read_raw(path, preload=True, verbose="error")


def _race(path: Path, rounds: int) -> None:
    def ours() -> None:
        for _ in open_recording(path, Overrides(unit="uV")).chunks():
            pass

    mine, theirs = medians([ours, _library(path)], rounds)
    print(f"  {path.name:22}{mine * 1e3:9.1f} ms{theirs * 1e3:9.1f} ms{mine / theirs:7.2f}")


def real(_: Path) -> None:
    """Real files: ours (every sample, with its layout and stamps), the library's, ratio."""
    for name in REAL:
        _race(Path(os.environ["RTSCREEN_DATA"], "formats", name), 9)


def hour(folder: Path) -> None:
    """An hour of 3 channels at 256 Hz in each format."""
    samples = np.tile(eeg(60), (60, 1))
    for name, write in WRITERS.items():
        if not name.endswith(".gz"):
            write(folder / name, samples)
            _race(folder / name, 3)


def night(folder: Path) -> None:
    """`rtscreen screen` on an EDF of 19 channels at 256 Hz: seconds and peak memory by length."""
    minutes = eeg(300, CAP)
    for hours in (1, 2, 8):
        signals = [
            edfio.EdfSignal(np.tile(column, 12 * hours), 256, label=name, physical_dimension="uV")
            for column, name in zip(minutes.T, CAP, strict=True)
        ]
        edfio.Edf(signals, annotations=[edfio.EdfAnnotation(1, None, "start")]).write(
            folder / "a.edf"
        )
        start = time.perf_counter()
        peak = peak_megabytes(
            sys.executable, "-m", "rtscreen", "screen", folder / "a.edf", "--json"
        )
        print(f"  {hours} h{time.perf_counter() - start:7.1f} s{peak:7.0f} MB", flush=True)


if __name__ == "__main__":
    run_parts(real, hour, night)
