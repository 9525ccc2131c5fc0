"""The measures against MNE with specparam, live, and over eight hours. All by CPU time.

RTSCREEN_DATA=... python -m benchmarks.measures [table] [live] [memory]
"""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import mne
import numpy as np
from specparam import SpectralModel

import rtscreen
from benchmarks.measure import run_parts
from rtscreen.blas import one_blas_thread
from rtscreen.events import Measures, encode
from rtscreen.layout.header import Layout
from rtscreen.measures.names import BANDS
from rtscreen.scoring.measurer import Measurer
from rtscreen.stages.timeline import Contiguous
from tests.support.planted import blink, resting
from tests.support.signals import CAP, plain_layout


def with_libraries(file: Path, *, clean: bool = True) -> tuple[float, float, float]:
    """The usual script: filter, drop epochs by amplitude, Welch, band powers and two fits.

    It gives no intervals and no artefact spans. Without `clean` it neither filters nor drops.
    Returns the peak, the exponent and alpha at O1.
    """
    raw = mne.io.read_raw_edf(file, preload=True)
    raw.pick([name for name in raw.ch_names if name.endswith("-LE")])
    if clean:
        raw.filter(0.5, None)
        epochs = mne.make_fixed_length_epochs(raw, 2.0, overlap=1.0, preload=True)
        spectrum = epochs.drop_bad({"eeg": 300e-6}).compute_psd("welch", 1, 45, window="hann")
        density, hz = 1e12 * spectrum.get_data().mean(axis=0), spectrum.freqs
    else:
        spectrum = raw.compute_psd("welch", 1, 45, n_fft=512, n_overlap=256, window="hann")
        density, hz = 1e12 * spectrum.get_data(), spectrum.freqs
    powers = {b: density[:, (hz >= lo) & (hz < hi)].sum(1) / 2 for b, (lo, hi) in BANDS.items()}
    back = [raw.ch_names.index(f"EEG {name}-LE") for name in ("O1", "O2")]
    fit = SpectralModel(max_n_peaks=6, peak_width_limits=(1, 12), verbose=False)
    fit.fit(hz, density.mean(axis=0), [2, 30])
    exponent = fit.get_params("aperiodic")[-1]
    fit.fit(hz, density[back].mean(axis=0), [2, 30])
    peaks = [p for p in np.atleast_2d(fit.get_params("peak")) if 7 <= p[0] <= 13]
    peak = max(peaks, key=lambda p: p[1])[0] if peaks else np.nan
    return peak, exponent, powers["alpha"][back[0]]


def with_rtscreen(file: Path) -> tuple[float | None, ...]:
    [found] = (event for event in rtscreen.screen(file, "none") if isinstance(event, Measures))
    values = (found.values[name].value for name in ("alpha_peak_hz", "aperiodic_exponent"))
    return *values, found.power_uv2.get("O1", {}).get("alpha")


def table(_: Path) -> None:
    """Mumtaz2016 on one core, from the files to the measures; the three take turns."""
    mne.set_log_level("ERROR")
    warnings.simplefilter("ignore")
    files = sorted((Path(os.environ["RTSCREEN_DATA"]) / "mumtaz2016").glob("*.edf"))
    seconds, results = np.zeros(3), np.empty((len(files), 3, 3))
    jobs: list[Callable[[Path], object]] = [with_libraries, with_rtscreen]
    jobs.append(partial(with_libraries, clean=False))
    for row in (0, *range(len(files))):  # the first round warms up
        seconds *= row > 0
        for way, job in enumerate(jobs):
            start = time.process_time()
            with one_blas_thread():
                results[row, way] = np.array(job(files[row]), float)
            seconds[way] += time.process_time() - start
    theirs, ours, bare = seconds
    print(f"  MNE and specparam {theirs:.1f} s, rtscreen {ours:.1f} s: {theirs / ours:.1f} times")
    print(f"  MNE and specparam with no cleaning {bare:.1f} s: {bare / ours:.1f} times")
    results[..., 2] = 100 * np.log(results[..., 2])
    for at, name in enumerate(("alpha peak, Hz", "exponent", "alpha at O1, %")):
        middle, most = np.nanpercentile(np.abs(results[:, 0, at] - results[:, 1, at]), (50, 90))
        print(f"  difference in {name}: median {middle:.2g}, 90th percentile {most:.2g}")


def _session(layout: Layout, seconds: float) -> Iterator[None]:
    """Feed a live measurer as its worker does, with a blink every 5 s. Yield at each wake-up."""
    loop = resting(60, len(layout.eeg), layout.sfreq)
    loop[:, :2] += sum(blink(loop, at, 150, layout.sfreq) for at in range(2, 60, 5))
    measurer, first = Measurer(layout, live=True), 0
    while first < seconds * layout.sfreq:
        yield
        rows = np.arange(first, measurer.due)
        samples, stamps = loop.take(rows, axis=0, mode="wrap"), rows / layout.sfreq
        with one_blas_thread():
            stretch = Contiguous(samples, stamps, first, first / layout.sfreq, not first, (), None)
            for event in measurer.push(stretch):
                encode(event)
        first += len(rows)


def live(_: Path) -> None:
    """The share of a core that the measures take, over five minutes of signal."""
    wide = (*CAP, *(f"E{number}" for number in range(13)))
    for names, sfreq in ((wide, 500.0), (("Fp1", "Fp2", "Fz"), 256.0)):
        ticks = np.array([time.process_time() for _ in _session(plain_layout(names, sfreq), 300)])
        share, each = (ticks[-1] - ticks[0]) / 300, 1e3 * np.median(np.diff(ticks))
        print(f"  {len(names)} electrodes at {sfreq:g} Hz: {share:.2%}, {each:.1f} ms a wake-up")


def memory(_: Path) -> None:
    """Resident memory after each of eight hours, on three electrodes. Linux only."""
    pages = Path("/proc/self/statm")
    for wakeup, _tick in enumerate(_session(plain_layout(sfreq=128.0), 8 * 3600 + 8)):
        if wakeup and wakeup % 900 == 0:
            print(f"  {wakeup // 900} h: {int(pages.read_text().split()[1]) * 4096 / 1e6:.1f} MB")


if __name__ == "__main__":
    run_parts(table, live, memory)
