"""Decides whether a set-up gives verdicts: it needs enough held-out people, and a good AUC
that does not come from how they were recorded."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.stats import binomtest

from rtscreen.bundle.calibration import Calibration
from rtscreen.bundle.manifest import Setup
from rtscreen.bundle.metrics import Challenge, Metrics, Proportion
from rtscreen.quality.signal_profile import SignalProfile, ranges_of
from rtscreen.scoring.windows import recording_windows
from rtscreen.stages.fitted_state import FittedState
from rtscreen.studies.readiness import MIN_PEOPLE
from rtscreen.values import Array
from rtscreen.verdicts.verdict import interval
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.bundling.calibrate import Person, calibrate
from rtscreen_offline.datasets.dataset import Dataset, by_recording
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.equipment.followed import followed_confounds
from rtscreen_offline.progress import track
from rtscreen_offline.stats.metrics import compute_metrics

MIN_AUC = 0.6  # at the lower end of its 95% interval
PROFILED = 100  # how many recordings, spread over the cohort, give the signal's usual ranges

# Recordings that the model did not train on, each with its settled scores, (windows, targets).
HeldOut = Sequence[tuple[CachedRecording, Array]]


class SetupValidation(NamedTuple):
    setup: Setup | None  # None if no trait passed, unless the set-up is kept `without_verdicts`
    results: dict[str, Metrics]  # of the held-out people, by target
    shortfalls: list[str]
    cautions: tuple[str, ...] = ()  # what `validate` found that may flatter the results


def held_out_people(held_out: HeldOut, target: int, seconds: float) -> list[Person]:
    scores = defaultdict(list)
    for recording, settled in held_out:
        entry = recording.entry
        scores[entry.participant, entry.labels[target]].append(settled[:, target])
    people = []
    for (code, label), parts in scores.items():
        joined = np.concatenate(parts).astype(np.float64)
        mean = float(joined.mean())
        bounds = interval(joined, seconds) or (mean, mean)
        people.append(Person(label, mean, bounds, code, len(joined) * seconds))
    return people


def verdict_rates(calibration: Calibration) -> dict[str, Proportion]:
    """Count the people who get a verdict, and those whose verdict is right; exact intervals."""
    cases, controls = calibration.cases, calibration.controls
    right = cases.get("positive", 0) + controls.get("negative", 0)
    given = right + cases.get("negative", 0) + controls.get("positive", 0)

    def share(count: int, of: int) -> Proportion:
        bounds = list(map(float, binomtest(count, of).proportion_ci())) if of else None
        return Proportion(count, of, bounds)

    people = sum(cases.values()) + sum(controls.values())
    return {"given": share(given, people), "right": share(right, given)}


def validate_setup(
    name: str,
    dataset: Dataset,
    held_out: HeldOut,
    sensitivity: float | None,
    *,
    audit: Audit,
    challenge: Mapping[str, Challenge],
    without_verdicts: bool = False,
) -> SetupValidation:
    """Test each trait. `without_verdicts` keeps a set-up that passes for none, as states need."""
    recipe = dataset.recipe
    results, calibrations, shortfalls = {}, {}, []
    for place, target in enumerate(recipe.targets):
        if target.kind == "state" or not held_out:
            continue
        people = held_out_people(held_out, place, recipe.graph.seconds)
        labels = np.array([person.label for person in people])
        means, moves = np.array([person.mean for person in people]), challenge.get(target.name)
        metrics = results[target.name] = replace(compute_metrics(labels, means), challenge=moves)
        least = int(np.bincount(labels, minlength=2).min())
        if least < MIN_PEOPLE:
            shortfalls.append(
                f"Verdicts on {target.name} need {MIN_PEOPLE} people of each class, not {least}."
            )
        elif (low := min(metrics.intervals["auc"] or [0])) < MIN_AUC:
            shortfalls.append(
                f"Verdicts on {target.name} need an AUC whose 95% interval starts at {MIN_AUC} or "
                f"more; it starts at {low:.2f}."
            )
        elif followed := list(followed_confounds(target.name, audit, moves, _gap(labels, means))):
            shortfalls += followed
        else:
            calibration = calibrations[target.name] = calibrate(people, sensitivity)
            results[target.name] = replace(metrics, verdicts=verdict_rates(calibration))
    ways = {
        (f.layout.sfreq, f.electrodes, f.layout.device or dataset.cohort.device, f.layout.reference)
        for f in (recording.info for recording in dataset.recordings)
    }
    if len(ways) > 1:
        listed = "; ".join(
            sorted(f"{rate:g} Hz, {' '.join(e)}, {d}, {r}" for rate, e, d, r in ways)
        )
        shortfalls.append(
            f"A set-up is one way of recording, and this cohort has several: {listed}."
        )
    if not (calibrations or without_verdicts) or len(ways) > 1:
        return SetupValidation(None, results, shortfalls)
    entries = [recording.entry for recording in dataset.recordings]
    people_count = len({entry.participant for entry in entries})
    ranges = ranges_of(np.vstack(list(signal_statistics(dataset))))
    # A state that was recorded in several conditions is not tied to any one of them.
    several = not calibrations and len({entry.condition for entry in entries}) > 1
    condition = None if several else dataset.cohort.condition
    setup = Setup(name, *ways.pop(), condition, people_count, calibrations, ranges)
    return SetupValidation(setup, results, shortfalls)


def _gap(labels: Array, means: Array) -> float:
    return float(means[labels == 1].mean() - means[labels == 0].mean())


def signal_statistics(dataset: Dataset) -> Iterator[Array]:
    """Yield the statistics of the scored windows. As in scoring, the whole file is filtered."""
    settings, files = dataset.recipe.graph, by_recording(dataset.recordings)
    chosen = files[:: -(-len(files) // PROFILED)]
    for recordings in track(chosen, "Signal", len(chosen)):
        entry = recordings[0].entry
        starts = {start for recording in recordings for start in recording.info.starts}
        profile = SignalProfile(settings)
        for _, windows in recording_windows(entry.whole(), settings, FittedState(entry.file)):
            for window, _ in windows:
                if window.start in starts:
                    profile.add(window)
        yield profile.statistics()
