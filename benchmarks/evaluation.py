"""Times evaluation against what a researcher would write. For Linux; needs RTSCREEN_DATA.

python -m benchmarks.evaluation [folds] [stock] [bootstrap] [memory] [tenfold]
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import edfio
import numpy as np

from benchmarks.measure import medians, peak_megabytes, run_parts

EPOCHS = int(os.environ.get("EPOCHS", "3"))


def mumtaz() -> Path:
    return Path(os.environ["RTSCREEN_DATA"]) / "mumtaz2016"


def _five_folds(who: str) -> float:
    from joblib.externals.loky import get_reusable_executor

    from benchmarks import evaluation_baseline
    from rtscreen_offline.api.options import Options
    from rtscreen_offline.crossval.evaluation import cross_validate

    options = Options(epochs=EPOCHS)
    (dataset,) = options.datasets(mumtaz(), options.recipe("depression"))
    start = time.perf_counter()
    if who == "ours":
        cross_validate(dataset)
    else:
        evaluation_baseline.five_folds(dataset, stock=who == "stock")
    seconds = time.perf_counter() - start
    get_reusable_executor().shutdown()
    return seconds


def _against(loop: str, scratch: Path) -> None:
    os.environ["RTSCREEN_CACHE"] = str(scratch)
    seconds = []
    for who in (loop, "ours"):  # each in a new process, so that neither inherits an allocator
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds.append(process.submit(_five_folds, who).result())
    theirs, ours = seconds
    print(f"  {EPOCHS} epochs: torch loop {theirs:.1f} s, ours {ours:.1f} s, {theirs / ours:.2f}x")


def folds(scratch: Path) -> None:
    """Five folds of `depression` on Mumtaz2016, against a loop over our own network class."""
    _against("tiled", scratch)


def stock(scratch: Path) -> None:
    """The same, against a loop over the same network made of torch's stock layers."""
    _against("stock", scratch)


def bootstrap(_: Path) -> None:
    """5,000 resamples of people. The loop is timed over 250 of them, and its time scaled."""
    from functools import partial

    from benchmarks import evaluation_baseline
    from rtscreen_offline.stats.metrics import RESAMPLES, compute_metrics

    rng = np.random.default_rng(0)
    for count, windows in ((54, 1), (54, 145), (540, 145)):
        people = np.arange(count).repeat(windows)
        labels = people % 2
        logits = 2 * labels - 1 + rng.normal(size=count)[people] + rng.normal(size=len(people))
        scored = (labels, 1 / (1 + np.exp(-logits)), people)
        loop = partial(evaluation_baseline.bootstrap, *scored, 250)
        theirs, ours = medians([loop, partial(compute_metrics, *scored)], 1)
        theirs *= RESAMPLES / 250
        print(
            f"  {count} people, {len(people)} scores: loop {theirs:.1f} s, ours {ours:.3f} s, "
            f"{theirs / ours:.0f}x"
        )


def _peak(copies: int, scratch: Path) -> None:
    """One epoch in one process, without TFME: that costs time, and the same memory at any size."""
    os.environ["RTSCREEN_CACHE"] = str(scratch / "cache")
    rng, rows = np.random.default_rng(0), ["file,participant,label"]
    for copy, file in product(range(copies), sorted(mumtaz().glob("*EC.edf"))):
        edf = edfio.read_edf(file)
        fp1 = edf.get_signal("EEG Fp1-LE")  # with noise, or the copies would be found out
        fp1.update_data(fp1.data + rng.normal(0, 2, len(fp1.data)))
        edf.write(scratch / (name := f"{copy} {file.name}"))
        rows.append(f"{name},{name},{int(file.name.startswith('MDD'))}")
    (cohort := scratch / "cohort.csv").write_text("\n".join(rows))
    (recipe := scratch / "light.toml").write_text('base = "depression"\nnetwork.without = "tfme"')
    arguments = ("--recipe", recipe, "--epochs", 1, "--workers", 1, "--out", scratch / "out")
    peak = peak_megabytes(sys.executable, "-m", "rtscreen", "evaluate", cohort, *arguments)
    print(f"  {len(rows) - 1} recordings: {peak:.0f} MB")


def memory(scratch: Path) -> None:
    """Peak memory of `evaluate` on Mumtaz2016, from the files to the report."""
    _peak(1, scratch)


def tenfold(scratch: Path) -> None:
    """The same, on ten noisy copies of it."""
    _peak(10, scratch)


if __name__ == "__main__":
    run_parts(folds, stock, bootstrap, memory, tenfold)
