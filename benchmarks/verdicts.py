"""What the shipped model's verdicts are worth: `python -m benchmarks.verdicts [PART]...`

It needs Mumtaz2016, EEGMAT and Guinea-Bissau in RTSCREEN_DATA.
"""

import os
from collections import Counter
from pathlib import Path

import mne
import numpy as np
from msgspec.structs import replace
from scipy import signal

import rtscreen
import rtscreen_offline
from benchmarks.measure import run_parts
from rtscreen.quality import signal_profile
from rtscreen_offline.bundling.calibrate import OUTSIDE, calibrate
from rtscreen_offline.bundling.setup_validation import (
    held_out_people,
    signal_statistics,
    verdict_rates,
)
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.signals import FRONTAL, write_edf

DATA = Path(os.environ["RTSCREEN_DATA"])


def coverage(folder):
    """Accuracy against the share of people who get a verdict; each is judged by the others."""
    recipe = rtscreen.inspect("depression").recipe
    evaluation = rtscreen_offline.evaluate(DATA / "mumtaz2016", recipe)
    people = held_out_people(
        [(row.recording, row.scores.settled) for row in evaluation.tested], 0, 2.0
    )
    for outside in (0.5, 0.2, OUTSIDE, 0.05):
        shares = verdict_rates(calibrate(people, outside=outside))
        texts = (f"{name} {share}" for name, share in shares.items())
        print(f"  {outside:.0%} of a class beyond the band: {', '.join(texts)}")


def outcomes(files):
    model = rtscreen.load_model()
    summaries = (list(rtscreen.screen(file, model, setup="mumtaz2016"))[-1] for file in files)
    return [summary.targets["depression"] for summary in summaries]


def unlike(results):
    return sum("signal is unlike" in outcome.why for outcome in results)


def own(folder):
    """How many of a set-up's people the check on the signal keeps, by the others' ranges."""
    recipe = load_recipe("depression")
    emotiv = replace(recipe, graph=replace(recipe.graph, electrodes=(("AF3",), ("F3",), ("AF4",))))
    rest = sorted((DATA / "eegmat").glob("*_1.edf"))
    rows = (f"{file},P{i},{i % 2}" for i, file in enumerate(rest))  # the labels play no part
    (table := folder / "eegmat.csv").write_text("\n".join(["file,participant,label", *rows]))
    bissau = DATA / "guinea-bissau" / "cohort.csv"
    for name, cohort, used in (
        ("Mumtaz2016", load_cohort(DATA / "mumtaz2016", ("depression",)), recipe),
        ("EEGMAT", load_cohort(table, ("depression",)), recipe),
        ("Guinea-Bissau", load_cohort(bissau, ("epilepsy",), condition="eyes closed"), emotiv),
    ):
        people = list(signal_statistics(prepare(cohort, used)))
        kept = sum(
            not signal_profile.unlike(
                statistics, signal_profile.ranges_of(np.vstack(people[:i] + people[i + 1 :]))
            )
            for i, statistics in enumerate(people)
        )
        print(f"  {name}: {kept} of {len(people)}")


def strangers(folder):
    """EEGMAT's healthy volunteers at rest, as they are and disguised as Mumtaz2016."""
    files = sorted((DATA / "eegmat").glob("*_1.edf"))
    results = outcomes(files)
    above = sum(outcome.score > 0.5 for outcome in results)
    print(f"  as they are: {dict(Counter(o.verdict for o in results))}; {above} score above 0.5")
    disguised, filtered = [], []
    steep = np.vstack(
        [signal.butter(*design, fs=256, output="sos") for design in ((4, 1.3, "high"), (8, 33))]
    )
    for file in files:
        raw = mne.io.read_raw(file, preload=True, verbose="error").resample(256, verbose="error")
        samples = raw.get_data([f"EEG {name}" for name in FRONTAL]).T * 1e6
        labels = [f"EEG {name}-LE" for name in FRONTAL]
        disguised.append(write_edf(folder / file.name, samples, labels))
        narrow = signal.sosfilt(steep, samples, axis=0)
        filtered.append(write_edf(folder / f"filtered {file.name}", narrow, labels))
    calibration, means = rtscreen.load_model().manifest.setups[0].calibrations["depression"], []
    for name, files in (("disguised", disguised), ("also filtered to 1.3-33 Hz", filtered)):
        results = outcomes(files)
        verdicts = dict(Counter(outcome.verdict for outcome in results))
        print(f"  {name}: {verdicts}; the check on the signal caught {unlike(results)}")
        calls = (calibration.call(*outcome.interval) for outcome in results)
        print(f"    without that check: {dict(Counter(calls))}")
        means.append([outcome.mean for outcome in results])
    moves = np.abs(np.subtract(*means))
    print(f"  the filter moves the mean score by {moves.mean():.3f}, and {moves.max():.3f} at most")


if __name__ == "__main__":
    run_parts(coverage, own, strangers)
