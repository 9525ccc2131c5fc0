"""Live depression screening beside its baseline: `python -m benchmarks.depression [PART]...`"""

import sys
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

import rtscreen
from benchmarks.depression_baseline import Baseline
from benchmarks.floor import print_floor
from benchmarks.measure import length, medians, peak_megabytes, quietly, run_parts
from benchmarks.race import print_results, race
from benchmarks.systems_baseline import Filtering
from rtscreen.events import Window
from rtscreen.scoring.scorer import Scorer
from rtscreen.stages.resample import HALF_WIDTH
from rtscreen.stages.timeline import Timeline
from tests.support.processes import RTSCREEN, started, unique
from tests.support.signals import CAP, FRONTAL, eeg, of, plain_layout, stamped, write_edf


def compute(folder):
    """From 2 s of raw samples to a score, one window at a time."""
    rounds, burst = 20, 16
    signal, layout = stamped(eeg(2 * rounds * burst)), plain_layout()
    model = rtscreen.load_model()
    timeline, scorer = Timeline(layout), Scorer(model, layout, "")
    baseline, filtering = Baseline(), Filtering(0.5, 45, 256, FRONTAL)
    events, their_scores = [], []
    # Our resampler is causal, so the same window is this many samples earlier for the baseline.
    delayed = np.pad(signal.samples - signal.samples[0], ((HALF_WIDTH, 0), (0, 0)))
    ours_at, theirs_at = count(0, 512), count(0, 512)

    def ours():
        for _ in range(burst):
            first = next(ours_at)
            for run in timeline.push(signal.part(first, first + 512)):
                events.extend(scorer.push(run))

    def theirs():
        for _ in range(burst):
            window = delayed[next(theirs_at) :][:512]
            their_scores.append(baseline.score(filtering.filtered(window.T)))
            if len(their_scores) == 1:  # the filter settles, so the first block starts after it
                baseline.tokens = []

    with threadpool_limits(1):
        fast, slow = (1e3 * seconds / burst for seconds in medians([ours, theirs], rounds))
        print(f"  rtscreen {fast:.2f} ms, baseline {slow:.2f} ms: {slow / fast:.1f} times less")
        print_floor(baseline.network, model.engine.shapes, fast)
    our_scores = [window.scores["depression"] for window in of(Window, events)[1:]]
    apart = np.abs(np.subtract(our_scores, their_scores[1:]))
    print(
        f"  their scores differ by {np.median(apart):.3f} (at most {apart.max():.3f}), "
        f"and ours vary by {np.std(our_scores):.3f} (SD)"
    )


def live(folder):
    """Over LSL, for five minutes or BENCH_SECONDS: 3 channels at 256 Hz, in chunks of 8."""
    python = (sys.executable, "-m")
    commands = {
        "bare pull": lambda name: (*python, "benchmarks.bare_pull", name, 512),
        "rtscreen": lambda name: (*RTSCREEN, "run", "--stream", name, "--json", "--out", folder),
        "baseline": lambda name: (*python, "benchmarks.depression_baseline", name),
    }
    results = race(commands, eeg(length(300)), FRONTAL, 256.0, 8, 512)
    print_results(results)
    floor, ours, theirs = results.values()
    print(
        f"  p50 {theirs.p50_ms / ours.p50_ms:.1f} and p99 {theirs.p99_ms / ours.p99_ms:.1f} times "
        f"less; CPU {ours.cpu_percent / floor.cpu_percent:.1f} times the bare pull"
    )


def memory(folder):
    """The peak of `run`, on 19 channels replayed at 100 times real time."""
    for minutes in (6, 60):
        file, name = write_edf(folder / "long.edf", eeg(60 * minutes, CAP), CAP), unique()
        with started("replay", file, "--name", name, "--speed", 100) as replay:
            replay.stderr.readline()
            peak = peak_megabytes(*RTSCREEN, "run", "--stream", name, "--out", folder)
        print(f"  {minutes} minutes: {peak:.0f} MB")


def screen(folder):
    """A 19-channel EDF, from opening it to the summary."""
    model = rtscreen.load_model()
    for seconds in (30, 300, 3600):
        file = write_edf(folder / "screen.edf", eeg(seconds, CAP), CAP)
        (took,) = medians([lambda file=file: list(rtscreen.screen(file, model))], 5)
        print(f"  {seconds} s: {seconds / took:,.0f} times real time")


def start(folder):
    """`rtscreen --help` beside `python -c "import numpy"`."""
    commands = ((*RTSCREEN, "--help"), (sys.executable, "-c", "import numpy"))
    ours, floor = medians([lambda c=c: quietly(*c) for c in commands], 15)
    print(f"  {1e3 * ours:.0f} ms beside {1e3 * floor:.0f} ms: {ours / floor:.1f} times")


if __name__ == "__main__":
    run_parts(compute, screen, start, memory, live)
