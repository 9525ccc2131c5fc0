"""Times the covariance model against MNE and pyRiemann. `cohort` needs RTSCREEN_DATA.

python -m benchmarks.covariance [cohort] [bedside]
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import run_parts


def _timed(*words: object) -> tuple[float, float, str]:
    """Run a new interpreter. Returns its wall seconds, its CPU seconds and what it printed."""
    before, start = sum(os.times()[2:4]), time.perf_counter()
    command = [sys.executable, "-m", *map(str, words)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, sum(os.times()[2:4]) - before, printed.strip()


def cohort(scratch: Path) -> None:
    """Five folds of Guinea-Bissau with eyes closed, from an empty cache, start-up included."""
    table = Path(os.environ["RTSCREEN_DATA"]) / "guinea-bissau" / "cohort.csv"
    wall, cpu, printed = _timed("benchmarks.covariance_baseline", table)
    print(f"  MNE and pyRiemann: {wall:.1f} s ({cpu:.1f} s of CPU), {printed}")
    options = ("--recipe", "covariance", "--target", "epilepsy", "--condition", "eyes closed")
    for command, out in (("evaluate", scratch / "results"), ("train", scratch / "m.rtmodel")):
        os.environ["RTSCREEN_CACHE"] = str(scratch / f"{command}-cache")
        ours, our_cpu, _ = _timed("rtscreen", command, table, *options, "--out", out)
        print(
            f"  rtscreen {command}: {ours:.1f} s ({our_cpu:.1f} s of CPU), "
            f"{ours / wall:.2f} of their time ({our_cpu / cpu:.2f} of their CPU)"
        )
    people = json.loads((scratch / "results" / "metrics.json").read_text())["participant"]
    print(f"  ours: AUC {people['auc']:.3f} of {people['count']} people")


def bedside(_: Path) -> None:
    """One person at 32 electrodes, in CPU time: the fit to 150 s, and each window's score."""
    from scipy.signal import butter, sosfilt

    from benchmarks.covariance_baseline import BANDS, Classifier, covariances_of
    from rtscreen.engines.onnx_runtime import OnnxRuntime
    from rtscreen.features.tangent import BandCovariances
    from rtscreen.learning.covariance import fit_covariance

    rng, labels = np.random.default_rng(0), np.arange(75) % 2
    windows = (np.eye(32) + 0.2 * rng.random((32, 32))) @ rng.normal(size=(75, 32, 256))
    filters = [butter(4, band, "band", fs=128, output="sos") for band in BANDS]
    extract = BandCovariances().build(tuple(map(str, range(32))), 128.0, 256)

    def theirs(some):
        return covariances_of(sosfilt(sections, some) for sections in filters)

    def our_fit():
        return OnnxRuntime(fit_covariance(extract(windows), labels[:, None]).onnx())

    def their_fit():
        return Classifier().fit(theirs(windows), labels)

    engine, classifier, one = our_fit(), their_fit(), windows[:1]
    steps = (lambda: engine.run(extract(one)), lambda: classifier.scores(theirs(one)))
    for name, pair, rounds in (("fit", (our_fit, their_fit), 3), ("step", steps, 100)):
        seconds = np.zeros(2)
        for side in list(range(2)) * rounds:
            start = time.process_time()
            pair[side]()
            seconds[side] += time.process_time() - start
        ours, other = 1000 * seconds / rounds
        print(f"  {name}: pyRiemann {other:.2f} ms, ours {ours:.2f} ms, {ours / other:.2f} of it")


if __name__ == "__main__":
    run_parts(cohort, bedside)
