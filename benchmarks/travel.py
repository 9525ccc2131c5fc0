"""What makes a depression score travel between amplifiers: `python -m benchmarks.travel`

Each variant is cross-validated on Mumtaz2016. Its five fold models also score EEGMAT's healthy
volunteers at rest, on whom nothing is trained: the fewer score above 0.5, the better it travels.
"""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from sklearn.metrics import roc_auc_score

from rtscreen.files import open_recording
from rtscreen.layout.chunk import join
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.cohorts.cohort import Entry
from rtscreen_offline.crossval.protocols import cyclic
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.fitting.network import fit
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.parallel.jobs import Pool, run_jobs
from rtscreen_offline.recipes.recipe import load_recipe

DATA = Path(os.environ["RTSCREEN_DATA"])
EPOCHS = 6


@dataclass(frozen=True)
class Changed:
    """A recording as another amplifier might give it, or with its electrodes made equally large."""

    seed: int | None

    def read(self, file):
        recording = open_recording(file)
        samples = join(list(recording.chunks())).samples
        samples = samples - samples.mean(axis=0)
        if self.seed is None:
            sizes = np.median(np.abs(np.diff(samples, axis=0)), axis=0)
            samples *= np.median(sizes) / np.maximum(sizes, 1e-9)
        else:
            rng = np.random.default_rng(self.seed)
            hz = np.fft.rfftfreq(len(samples), 1 / recording.layout.sfreq).clip(1)[:, None]
            gains = np.exp(rng.normal(0, 0.15, samples.shape[1])) * (hz / 10) ** rng.normal(0, 0.25)
            samples = np.fft.irfft(np.fft.rfft(samples, axis=0) * gains, len(samples), axis=0)
        return replace(recording.contents, values=lambda start, stop: samples[start:stop])


def with_stages(recipe, *stages):
    graph = msgspec.to_builtins(recipe.graph) | {"stages": stages}
    return msgspec.structs.replace(recipe, graph=msgspec.convert(graph, type(recipe.graph)))


def fold_scores(recipe, train, *tests):
    network = fit(recipe, train, (), 0).network
    return [[predict(network, [recording]).settled.mean() for recording in test] for test in tests]


def study(name, recipe, part=None, augmented=False):
    cohort = load_cohort(DATA / "mumtaz2016", ("depression",))
    entries = tuple(replace(entry, part=part) for entry in cohort.entries)
    recordings, cache = prepare(replace(cohort, entries=entries), recipe).recordings, Cache(recipe)
    files = sorted((DATA / "eegmat").glob("*_1.edf"))
    strangers = [cache.recording(Entry(file, file.name, (0,), part=part)) for file in files]
    # Each quarter of a training recording comes through another made-up amplifier.
    lessons = {id(recording): [recording] for recording in recordings}
    for number, recording in enumerate(recordings if augmented else ()):
        copies = [
            cache.recording(replace(recording.entry, part=Changed(4 * number + k)))
            for k in range(4)
        ]
        lessons[id(recording)] = [
            copy.part(k * len(copy) // 4, (k + 1) * len(copy) // 4) for k, copy in enumerate(copies)
        ]
    folds = cyclic(recordings, 0)
    jobs = [
        partial(
            fold_scores,
            recipe,
            [t for own in f.train + f.validation for t in lessons[id(own)]],
            f.test,
            strangers,
        )
        for f in folds
    ]
    tested, abroad = zip(*run_jobs(jobs, name, pool=Pool(1)), strict=True)
    labels, scores = [t.entry.labels[0] for f in folds for t in f.test], np.hstack(tested)
    above = (np.array(abroad) > 0.5).mean(axis=1)
    print(
        f"{name:<24} Mumtaz2016: {np.mean((scores > 0.5) == labels):.1%} of people, AUC "
        f"{roc_auc_score(labels, scores):.2f}; EEGMAT above 0.5: {above.mean():.0%} "
        f"(by fold, {above.min():.0%} to {above.max():.0%})",
        flush=True,
    )


def main():
    recipe = load_recipe("depression-robust", EPOCHS)
    band = {"kind": "band-pass", "low_hz": 0.5, "high_hz": 45.0}
    study("as shipped", recipe)
    study("average reference", with_stages(recipe, {"kind": "common-average"}, band))
    study("electrodes equalised", recipe, Changed(None))
    study("4 to 30 Hz", with_stages(recipe, band | {"low_hz": 4.0, "high_hz": 30.0}))
    study("gain and tilt augmented", recipe, augmented=True)


if __name__ == "__main__":
    main()
