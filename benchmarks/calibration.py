"""How often a calibration passes, with a real change of state and with none; and its speed.

python -m benchmarks.calibration [people] [shams] [later] [speed]

All but `speed` need RTSCREEN_DATA.
"""

import csv
import os
import time
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from benchmarks.measure import run_parts
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.events import Window
from rtscreen.files import open_recording
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.header import Column, Header
from rtscreen.personal.blocks import Between, Block
from rtscreen.personal.examples import Labelled, clean_trials, read_trials
from rtscreen.personal.fit import fit_blocks, fit_personal, warm_up
from rtscreen.personal.learner import BANDS, covariance_learner, scalp_electrodes
from rtscreen.scoring.model import Model
from rtscreen.scoring.scorer import Scorer
from rtscreen.scoring.windows import recording_windows
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.own_signal import OwnSignalCheck, own_signal
from rtscreen.verdicts.setups import Declaration

DESIGNS = {  # the blocks' seconds
    "six of 25 s": [25] * 6,
    "ten of 15 s": [15] * 10,
    "10 s against 40 s": [10, 40] * 3,
    "six of 10 s": [10] * 6,
}


def _files(name):
    return sorted((Path(os.environ["RTSCREEN_DATA"]) / name).glob("*.edf"))


def _rests():
    """Each data set's unbroken rests, as (file, start)."""
    folder = Path(os.environ["RTSCREEN_DATA"]) / "guinea-bissau"
    with (folder / "cohort.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["condition"] == "eyes closed"]
    long = [row for row in rows if float(row["end"]) - float(row["start"]) >= 150]
    return {
        "Guinea-Bissau": [(folder / row["file"], float(row["start"])) for row in long],
        "Mumtaz2016": [(file, 10.0) for file in _files("mumtaz2016")],
    }


def _cut(recording, start, seconds):
    edges = start + np.cumsum([0, *seconds])
    return Labelled(recording, [Block(*span, k % 2) for k, span in enumerate(pairwise(edges))])


def _passes(tests):
    aucs, passed = [t.auc for t in tests if t.auc is not None], sum(t.passed for t in tests)
    return f"{passed} of {len(tests)} pass; mean AUC {np.mean(aucs):.3f} of the {len(aucs)} tested"


def people(_: Path) -> None:
    """SAM40, rest against arithmetic."""
    contrast, files = Between("rest", "arithmetic"), _files("sam40")
    tests = [fit_personal([open_recording(f)], contrast, "workload", "P1").test for f in files]
    print(f"  {_passes(tests)}")


def shams(_: Path) -> None:
    """Unbroken rests, cut into blocks that differ in nothing but their time."""
    for (data, rests), (design, seconds) in product(_rests().items(), DESIGNS.items()):
        cuts = (_cut(open_recording(file), start, seconds) for file, start in rests)
        tests = [fit_blocks([cut], ("a", "b"), "sham", "P1").test for cut in cuts]
        print(f"  {data}, {design}: {_passes(tests)}")


def later(_: Path) -> None:
    """The share of windows that keep their score, after a calibration on the first 100 s."""
    for name, rests in ({"SAM40": [(f, 0.0) for f in _files("sam40")]} | _rests()).items():
        shares, previous = [], None
        for file, start in rests[1::2]:  # the limits were set on the other half
            recording = open_recording(file)
            graph = covariance_learner(scalp_electrodes(recording.layout), 128.0).graph
            trials = clean_trials(read_trials([_cut(recording, start, [25] * 4)], graph), 2.0)
            windows = (w for _, some in recording_windows(recording, graph) for w, _ in some)
            signal = np.array(
                [w.signal for w in windows if not w.reason and 100 <= w.start - start < 150]
            )
            if len(trials) < 4 or not len(signal):
                continue
            conditions = ([w.signal for t in trials[k::2] for w in t.windows] for k in (0, 1))
            own = own_signal(graph, list(map(np.array, conditions)))
            rng = np.random.default_rng(0)
            signals = {
                "their own": signal,
                "another person's": previous if previous is not None else signal[:0],
                "shuffled electrodes": signal[:, rng.permutation(signal.shape[1])],
                "another reference": signal - signal.mean(axis=1, keepdims=True),
                "a fifth of the gain": signal / 5,
                "white noise": rng.normal(0, np.median(signal.std(axis=2)), signal.shape),
            }
            checks = [(OwnSignalCheck(graph, own), each) for each in signals.values()]
            shares.append([[not check.unlike(w) for w in each] for check, each in checks])
            previous = signal
        kept = (np.concatenate(column).mean() for column in zip(*shares, strict=True))
        said = ", ".join(f"{what} {share:.1%}" for what, share in zip(signals, kept, strict=True))
        print(f"  {name}, {len(shares)} people: {said}")


def speed(_: Path) -> None:
    """At 32 electrodes, in CPU time: from six raw blocks to a tested model, and each step."""
    from scipy.signal import butter, sosfilt

    from benchmarks import covariance_baseline as baseline

    rng, names = np.random.default_rng(0), [f"E{number}" for number in range(32)]
    seconds = np.arange(150 * 128) / 128
    samples = rng.normal(0, 5, (len(seconds), 32)) @ (np.eye(32) + 0.05 * rng.random((32, 32)))
    samples[:, :8] += (5 * np.sin(2 * np.pi * 10 * seconds) * (seconds // 25 % 2))[:, None]
    header = Header("made up", 128.0, tuple(Column(name, "uV", "EEG") for name in names))
    recording = Recording(Contents(header, len(samples), lambda a, b: samples[a:b]))
    filters = [butter(4, band, "band", fs=128, output="sos") for band in BANDS]
    baseline.BANDS, blocks = BANDS, np.arange(75) * 2 // 25
    windows = samples.reshape(75, 256, 32).swapaxes(1, 2)

    def covariances(some):
        return baseline.covariances_of(sosfilt(sections, some) for sections in filters)

    def our_fit():
        return fit_blocks([_cut(recording, 0, [25] * 6)], ("a", "b"), "state", "P1").bundle

    def their_fit():
        """The least that a script would do: three folds and the final fit, with no checks."""
        every = covariances(windows)
        for pair in range(3):
            seen = blocks // 2 != pair
            baseline.Classifier().fit(every[seen], blocks[seen] % 2).scores(every[~seen])
        return baseline.Classifier().fit(every, blocks % 2)

    warm_up()
    bundle, classifier = our_fit(), their_fit()
    model = Model("own", bundle.manifest, OnnxRuntime(bundle.graph))
    (whole,) = recording.chunks()
    parts = (whole.part(at, at + 256) for at in range(0, len(samples), 256))
    stretches = list(Timeline(recording.layout).runs(parts))

    def our_steps():
        scorer = Scorer(model, recording.layout, "", Declaration(participant="P1"))
        start = time.process_time()
        events = [event for stretch in stretches for event in scorer.push(stretch)]
        assert sum(isinstance(e, Window) and e.grounded.get("state", 0) for e in events) > 70
        return (time.process_time() - start) / len(windows)

    def their_steps():
        return _cpu(lambda: [classifier.scores(covariances(w[None])) for w in windows]) / len(
            windows
        )

    fits = (lambda: _cpu(our_fit), lambda: _cpu(their_fit))
    for name, pair in (("fit", fits), ("step", (our_steps, their_steps))):
        ours, other = 1000 * np.median([[job() for job in pair] for _ in range(3)], axis=0)
        print(f"  {name}: pyRiemann {other:.2f} ms, ours {ours:.2f} ms, {ours / other:.2f} of it")


def _cpu(job):
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    run_parts(people, shams, later, speed)
