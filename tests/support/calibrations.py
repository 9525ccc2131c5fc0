"""Recordings of blocks that take turns, with a planted state or planted artefacts."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfilt

from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import resolve
from rtscreen.stages.phases import PHASE
from tests.support.signals import eeg, stamped

SITES = ("Fp1", "Fp2", "T7", "T8", "P3", "P4", "O1", "O2")
SFREQ, BLOCK, SECONDS = 128.0, 20, 120
TIMES = np.arange(SECONDS * int(SFREQ))[:, None] / SFREQ
TASK = TIMES // BLOCK % 2
TURNS = [(BLOCK * k, ("rest", "task")[k % 2]) for k in range(6)]
PHASES = [(start, PHASE + name) for start, name in TURNS]


@cache
def resting(seed=0):
    return eeg(SECONDS, SITES, SFREQ, seed)


def _noise(low_hz, high_hz, count, seed=0):
    white = np.random.default_rng(seed).standard_normal((len(TIMES), count))
    noise = sosfilt(butter(2, (low_hz, high_hz), "band", fs=SFREQ, output="sos"), white, axis=0)
    return noise / noise.std()


def rhythm(when=TASK, seed=0):
    return 8 * when * _noise(5, 7, 1, seed) * [0, 0, 0, 0, 1, 1, 0, 0]


def blinks(every=3.1):
    bumps = 150 * np.exp(-0.5 * ((TIMES % every - every / 2) / 0.08) ** 2)
    return TASK * bumps * [1, 1, 0.1, 0.1, 0.04, 0.04, 0.02, 0.02]


def muscle():
    return 10 * TASK * _noise(20, 60, 8) * [0.3, 0.3, 1, 1, 0, 0, 0, 0]


def write_session(folder, samples, markers=PHASES, *, names=SITES, close=True, **stated):
    """`stated` are fields of the header, such as `serial`."""
    folder.mkdir()
    header = Header("test", SFREQ, tuple(Column(name, "uV") for name in names), **stated)
    recorder = Recorder(folder / "raw.xdf", header, resolve(header))
    recorder.write(stamped(samples, SFREQ, start=1000.0))
    for start, text in markers:
        recorder.mark(Marker(1000.0 + start, text))
    if close:
        recorder.close()
    return folder if close else recorder
