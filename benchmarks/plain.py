"""The plain job beside mne-lsl and ezmsg: `python -m benchmarks.plain [PART]...`

LSL in, a 1-45 Hz band-pass, 2 s windows, and the power of five bands; no model, no recording.
"""

import sys

from benchmarks.measure import length, run_parts
from benchmarks.race import print_results, race
from tests.support.signals import CAP, eeg

SECONDS = length(90)


def _race(channels, sfreq, chunk):
    window, python = 2 * sfreq, (sys.executable, "-m")
    commands = {"bare pull": lambda name: (*python, "benchmarks.bare_pull", name, window)}
    for receiver in ("rtscreen", "ezmsg", "mne-lsl"):
        commands[receiver] = lambda name, r=receiver: (*python, "benchmarks.plain_jobs", r, name)
    names = CAP[:channels]
    results = race(commands, eeg(SECONDS, names, sfreq), names, sfreq, chunk, window)
    print_results(results)
    _, ours, *peers = results.values()
    best = min(peers, key=lambda peer: peer.cpu_percent)
    print(
        f"  of the cheaper peer's: CPU {ours.cpu_percent / best.cpu_percent:.2f}, "
        f"p50 {ours.p50_ms / best.p50_ms:.2f}, p99 {ours.p99_ms / best.p99_ms:.2f}"
    )


def small(folder):
    """3 channels at 250 Hz, in chunks of 10."""
    _race(3, 250, 10)


def large(folder):
    """16 channels at 1200 Hz, in chunks of 24."""
    _race(16, 1200, 24)


if __name__ == "__main__":
    run_parts(small, large)
