"""Anxiety, emotion and fatigue beside their baselines: `python -m benchmarks.systems [PART]...`"""

import time
from itertools import count

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import rtscreen
from benchmarks import systems_baseline as baselines
from benchmarks.floor import print_floor
from benchmarks.measure import medians, run_parts
from rtscreen.events import Notice, Window
from rtscreen.scoring.scorer import Scorer
from rtscreen.stages.timeline import Timeline
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.processes import started, unique
from tests.support.signals import eeg, of, plain_layout, stamped, write_xdf
from tests.support.systems import bundled, untrained

ROUNDS = 12
# The rate of each paper's amplifier, the windows in a burst, and the baselines.
SYSTEMS = {
    "emotion": (128.0, 12, [baselines.Emotion]),
    "emotion-scm": (128.0, 8, [baselines.EmotionScm]),
    "fatigue": (1200.0, 4, [baselines.Fatigue, baselines.FatigueByHand]),
    "anxiety": (200.0, 2, [baselines.Anxiety]),
}


def _step(name, folder):
    recipe, (sfreq, burst, kinds) = load_recipe(name), SYSTEMS[name]
    network, graph = untrained(recipe), recipe.graph
    model = rtscreen.load_model(bundled(network, recipe, folder), "onnxruntime")
    baselines.plain(network)
    size, lead = round(graph.seconds * sfreq), 4
    seconds = round(graph.seconds * (lead + ROUNDS * burst))
    samples = eeg(seconds, graph.names, sfreq).astype(np.float32)
    signal, layout = stamped(samples, sfreq), plain_layout(graph.names, sfreq)
    timeline, scorer, at = Timeline(layout), Scorer(model, layout, ""), count(0, size)

    def ours(windows=burst):
        for _ in range(windows):
            first = next(at)
            runs = timeline.push(signal.part(first, first + size))
            events = [event for run in runs for event in scorer.push(run)]
        assert [event.usable for event in events if isinstance(event, Window)] == [True]

    def theirs(kind):
        features, firsts = kind(graph.names, sfreq), count(0, size)
        return lambda: [
            baselines.score(network, features(samples[next(firsts) :][:size].T))
            for _ in range(burst)
        ]

    ours(lead)
    inputs = {name: np.ones(shape, np.float32) for name, shape in model.engine.shapes.items()}
    jobs = [ours, lambda: [model.engine.run(inputs) for _ in range(burst)], *map(theirs, kinds)]
    fast, engine, *slow = (1e3 * taken / burst for taken in medians(jobs, ROUNDS))
    print(f"  {name}: {fast:.2f} ms, of which the network {engine:.2f}")
    for kind, taken in zip(kinds, slow, strict=True):
        print(f"    {kind.__name__} {taken:.2f} ms: {taken / fast:.1f} times less")
    print_floor(network, model.engine.shapes, fast)


def _steps(folder, *names):
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in names:
            _step(name, folder)


def emotion(folder):
    """From a window of raw samples to its scores, on one thread."""
    _steps(folder, "emotion", "emotion-scm")


def fatigue(folder):
    """From a window of raw samples to its score, on one thread."""
    _steps(folder, "fatigue")


def anxiety(folder):
    """From a window of raw samples to its score, on one thread."""
    _steps(folder, "anxiety")


def together(folder):
    """All four in one session, on a minute of 32 channels at 1200 Hz over LSL in real time."""
    recipes = [load_recipe(name) for name in ("anxiety", "emotion", "fatigue")]
    paths = [bundled(untrained(recipe), recipe, folder) for recipe in recipes]
    models = [rtscreen.load_model(path, "onnxruntime") for path in ("depression", *paths)]
    names, stream = recipes[1].graph.names, unique()
    file = write_xdf(folder / "a.xdf", stamped(eeg(61, names, 1200.0), 1200.0), names, 1200.0)
    with started("replay", file, "--name", stream) as replay:
        replay.stderr.readline()
        start = time.process_time()
        events = list(rtscreen.run(stream=stream, model=models, out=folder / "session"))
        print(f"  {(time.process_time() - start) / 61:.1%} of one core, recording included")
    print(f"  overruns: {sum(notice.code == 'overrun' for notice in of(Notice, events))}")
    for model in models:
        windows = [window for window in of(Window, events) if window.model == model.name]
        latencies = [window.latency_ms for window in windows if window.usable]
        print(
            f"  {model.name}: {len(windows)} windows, {len(latencies)} scored, after "
            f"{np.median(latencies):.1f} ms (at most {max(latencies):.1f})"
        )


if __name__ == "__main__":
    run_parts(emotion, fatigue, anxiety, together)
