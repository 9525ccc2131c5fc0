"""Asks whether something other than the EEG gives the label away."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from rtscreen.values import Array, Value
from rtscreen_offline.audit.raw_spectra import HZ, CohortSpectra
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.stats.significance import holm

ALPHA = 0.05


class ConfoundTest(Value, frozen=True):
    """How well one fact alone tells one target's classes apart."""

    target: str
    fact: str
    count: int  # of observations: one to a person and class
    auc: float  # in whichever direction is the better
    right: int  # observations that a rule on this fact gets right, when they are held out
    p: float  # Holm-corrected over the target's facts
    confounded: bool


class Audit(Value, frozen=True):
    """What the audit found. It names no person and no file, so a bundle can carry it."""

    duplicates: int
    checks: tuple[ConfoundTest, ...]  # one for each fact that varies in the cohort
    findings: tuple[str, ...]  # the warnings for the user


def audit(dataset: Dataset, spectra: CohortSpectra, targets: Sequence[str]) -> Audit:
    recordings, power = dataset.recordings, partial(_power, dataset.recordings, spectra)
    facts = pd.DataFrame(
        {
            "channel count": [recording.info.columns for recording in recordings],
            "sampling rate": [recording.info.layout.sfreq for recording in recordings],
            "recording date": [_day(recording.info.recorded) for recording in recordings],
            "duration": [round(recording.info.seconds) for recording in recordings],
            "mains power": np.fmax(power(50, 50), power(60, 60)),
            # An amplifier's own filters leave their mark where the model's band begins and ends.
            "roll-off below 2 Hz": power(0.5, 0.5) - power(2, 2.5),
            "roll-off above 30 Hz": power(38, 43) - power(28, 32),
        }
    )
    checks = []
    for k, target in enumerate(targets):
        observed = by_person(facts, recordings, k)
        tested = {fact: t for fact in facts if (t := _test(observed[fact].dropna()))}
        corrected = holm([t[-1] for t in tested.values()])
        for (fact, (count, auc, right, _)), p in zip(tested.items(), corrected, strict=True):
            checks.append(ConfoundTest(target, fact, count, auc, right, p, p < ALPHA))
    findings = [
        f"The {c.fact} alone predicts {c.target} (AUC {c.auc:.2f}, {c.right} of {c.count} "
        f"right, corrected p = {c.p:.1g})."
        for c in checks
        if c.confounded
    ]
    if findings:
        findings.append("So the results may reflect how people were recorded, and not their EEG.")
    if dataset.duplicates:
        findings.append(f"Recordings left out as duplicates of others: {dataset.duplicates}.")
    return Audit(dataset.duplicates, tuple(checks), tuple(findings))


def by_person(
    values: pd.DataFrame, recordings: Sequence[CachedRecording], target: int
) -> pd.DataFrame:
    """Average the recordings' rows by person and label, because only people are independent."""
    people = pd.Index([recording.entry.participant for recording in recordings], name="person")
    labels = pd.Index([recording.entry.labels[target] for recording in recordings], name="label")
    return values.groupby([people, labels]).mean()


def _day(recorded: str | None) -> float:
    return date.fromisoformat(recorded[:10]).toordinal() if recorded else np.nan


def _power(
    recordings: Sequence[CachedRecording], spectra: CohortSpectra, low: float, high: float
) -> Array:
    """Return each recording's mean power in decibels, over the electrodes that the model reads."""
    used = np.isin(spectra.electrodes, recordings[0].info.electrodes)
    band = spectra.decibels[:, used][..., (low <= HZ) & (high >= HZ)]
    return pd.DataFrame(band.reshape(len(recordings), -1), dtype=float).mean(axis=1).to_numpy()


def _test(values: pd.Series) -> tuple[int, float, int, float] | None:
    """Test a fact by rank, which finds a shift, and by a tree, which finds a mid-range batch."""
    labels, people = (values.index.get_level_values(n).to_numpy() for n in ("label", "person"))
    counts = np.bincount(labels.astype(int), minlength=2)
    if values.round(6).nunique() < 2 or counts.min() < 2:
        return None
    ranks = values.round(6).rank().to_numpy()
    shift = stats.mannwhitneyu(ranks[labels == 1], ranks[labels == 0])
    auc = float(shift.statistic / counts.prod())
    tree = DecisionTreeClassifier(max_leaf_nodes=3, class_weight="balanced", random_state=0)
    folds = GroupKFold(min(10, len(set(people))), shuffle=True, random_state=0)
    called = cross_val_predict(tree, ranks[:, None], labels, groups=people, cv=folds)
    table = np.bincount(2 * labels + called, minlength=4).reshape(2, 2)
    p = 2 * min(shift.pvalue, stats.fisher_exact(table, alternative="greater").pvalue, 0.5)
    return len(labels), max(auc, 1 - auc), int(table.trace()), float(p)
