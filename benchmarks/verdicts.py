"""What the shipped model's verdicts are worth: `python -m benchmarks.verdicts [PART]...`

It needs Mumtaz2016 and EEGMAT in RTSCREEN_DATA.
"""

import os
from collections import Counter
from pathlib import Path

import mne

import rtscreen
import rtscreen_offline
from benchmarks.measure import run_parts
from rtscreen_offline.calibration import OUTSIDE, calibrate
from rtscreen_offline.earning import held_out_people, verdict_figures
from tests.support.signals import FRONTAL, write_edf

DATA = Path(os.environ["RTSCREEN_DATA"])


def coverage(folder):
    """Accuracy against the share of people who get a verdict; each is judged by the others."""
    recipe = rtscreen.inspect("depression").recipe
    evaluation = rtscreen_offline.evaluate(DATA / "mumtaz2016", recipe)
    people = held_out_people([(row.take, row.scores.settled) for row in evaluation.tested], 0, 2.0)
    for outside in (0.5, 0.2, OUTSIDE, 0.05):
        shares = verdict_figures(calibrate(people, outside=outside))
        texts = (
            "{} {count} of {of} ({:.0%} to {:.0%})".format(name, *share["interval"], **share)
            for name, share in shares.items()
        )
        print(f"  {outside:.0%} of a class beyond the band: {', '.join(texts)}")


def outcomes(files):
    model = rtscreen.load_model()
    summaries = (list(rtscreen.screen(file, model, setup="mumtaz2016"))[-1] for file in files)
    return [summary.targets["depression"] for summary in summaries]


def unlike(found):
    return sum("signal is unlike" in outcome.why for outcome in found)


def own(folder):
    """How many of Mumtaz2016's own recordings the check on the signal turns away."""
    found = outcomes(sorted((DATA / "mumtaz2016").glob("*.edf")))
    print(f"  {unlike(found)} of {len(found)}")


def strangers(folder):
    """EEGMAT's healthy volunteers at rest, as they are and disguised as Mumtaz2016."""
    files = sorted((DATA / "eegmat").glob("*_1.edf"))
    found = outcomes(files)
    above = sum(outcome.score > 0.5 for outcome in found)
    print(f"  as they are: {dict(Counter(o.verdict for o in found))}; {above} score above 0.5")
    disguised = []
    for file in files:
        raw = mne.io.read_raw(file, preload=True, verbose="error").resample(256, verbose="error")
        samples = raw.get_data([f"EEG {name}" for name in FRONTAL]).T * 1e6
        disguised.append(write_edf(folder / file.name, samples, [f"EEG {n}-LE" for n in FRONTAL]))
    found = outcomes(disguised)
    verdicts = dict(Counter(outcome.verdict for outcome in found))
    print(f"  disguised: {verdicts}; the check on the signal caught {unlike(found)}")


if __name__ == "__main__":
    run_parts(coverage, own, strangers)
