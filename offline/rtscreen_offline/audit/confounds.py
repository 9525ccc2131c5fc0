"""Asks whether something other than the EEG gives the label away."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from rtscreen.values import Array, Value
from rtscreen_offline.audit.facts import Fact
from rtscreen_offline.audit.raw_spectra import HZ, CohortSpectra
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.stats.significance import holm

ALPHA = 0.05
LINE_DB = 4.0  # a peak must stand this far above both of its sides to count as a line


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
            Fact.CHANNELS: [recording.info.columns for recording in recordings],
            Fact.RATE: [recording.info.layout.sfreq for recording in recordings],
            Fact.DATE: [_day(recording.info.recorded) for recording in recordings],
            Fact.DURATION: [round(recording.info.seconds) for recording in recordings],
            Fact.MAINS: np.fmax(power(50, 50), power(60, 60)),
            # An amplifier's own filters leave their mark where the model's band begins and ends.
            Fact.LOW_ROLL_OFF: power(0.5, 0.5) - power(2, 2.5),
            Fact.HIGH_ROLL_OFF: power(38, 43) - power(28, 32),
            # In between lies alpha, whose peak can be as sharp as interference.
            Fact.SLOW_LINE: _line(recordings, spectra, 2.5, 7),
            Fact.FAST_LINE: _line(recordings, spectra, 14, 45),
            Fact.AGE: np.array([recording.entry.age for recording in recordings], float),
        }
    )
    named = {
        Fact.SITE: [recording.entry.site or None for recording in recordings],
        Fact.SEX: [recording.entry.sex or None for recording in recordings],
    }
    checks = []
    for k, target in enumerate(targets):
        firsts = pd.DataFrame(named).groupby(_people_and_labels(recordings, k)).first()
        observed = by_person(facts, recordings, k).join(firsts)
        tested = {
            str(fact): test
            for fact in Fact
            if fact != target
            and (test := _test(observed[fact].dropna(), ordered=fact not in named))
        }
        corrected = holm([t[-1] for t in tested.values()])
        for (fact, (count, auc, right, _)), p in zip(tested.items(), corrected, strict=True):
            checks.append(ConfoundTest(target, fact, count, auc, right, p, p < ALPHA))
    findings = [
        f"The {c.fact} alone predicts {c.target} (AUC {c.auc:.2f}, {c.right} of {c.count} "
        f"right, corrected p = {c.p:.1g})."
        for c in checks
        if c.confounded
    ]
    found = {c.fact for c in checks if c.confounded}
    if found - {Fact.AGE, Fact.SEX}:
        findings.append("So the results may reflect how people were recorded, and not their EEG.")
    if differing := sorted(found & {Fact.AGE, Fact.SEX}):
        findings.append(f"So the results may reflect {' and '.join(differing)}. Match the classes.")
    if dataset.duplicates:
        findings.append(f"Recordings left out as duplicates of others: {dataset.duplicates}.")
    return Audit(dataset.duplicates, tuple(checks), tuple(findings))


def by_person(
    values: pd.DataFrame, recordings: Sequence[CachedRecording], target: int
) -> pd.DataFrame:
    """Average the recordings' rows by person and label, because only people are independent."""
    return values.groupby(_people_and_labels(recordings, target)).mean()


def _people_and_labels(recordings: Sequence[CachedRecording], target: int) -> list[pd.Index]:
    people = pd.Index([recording.entry.participant for recording in recordings], name="person")
    labels = pd.Index([recording.entry.labels[target] for recording in recordings], name="label")
    return [people, labels]


def _day(recorded: str | None) -> float:
    return date.fromisoformat(recorded[:10]).toordinal() if recorded else np.nan


def _power(
    recordings: Sequence[CachedRecording], spectra: CohortSpectra, low: float, high: float
) -> Array:
    """Return each recording's mean power in decibels, over the electrodes that the model reads."""
    used = np.isin(spectra.electrodes, recordings[0].info.electrodes)
    band = spectra.decibels[:, used][..., (low <= HZ) & (high >= HZ)]
    return pd.DataFrame(band.reshape(len(recordings), -1), dtype=float).mean(axis=1).to_numpy()


def _line(
    recordings: Sequence[CachedRecording], spectra: CohortSpectra, low: float, high: float
) -> Array:
    """Return the decibels by which each recording's sharpest peak exceeds `LINE_DB`, or 0."""
    used = np.isin(spectra.electrodes, recordings[0].info.electrodes)
    bins = np.flatnonzero((low <= HZ) & (high >= HZ))
    decibels = spectra.decibels[:, used].astype(float)
    # A tone fills the bin beside its own too, so its sides are two bins away.
    peaks = decibels[..., bins] - np.maximum(decibels[..., bins - 2], decibels[..., bins + 2])
    peaks = np.ma.masked_invalid(peaks).mean(axis=1).filled(0)
    return np.maximum(peaks.max(axis=1) - LINE_DB, 0)


def _test(values: pd.Series, *, ordered: bool) -> tuple[int, float, int, float] | None:
    """Test a fact by rank, which finds a shift, and by a tree, which finds a mid-range batch.

    A fact that is not `ordered`, such as the site, is tested by its table of counts instead.
    """
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    labels, people = (values.index.get_level_values(n).to_numpy() for n in ("label", "person"))
    counts = np.bincount(labels.astype(int), minlength=2)
    kinds = np.unique_inverse(values.round(6).to_numpy() if ordered else values.to_numpy(str))[1]
    if counts.min() < 2 or not kinds.any():
        return None
    ranks = stats.rankdata(kinds)
    order = ranks if ordered else (np.bincount(kinds, labels) / np.bincount(kinds))[kinds]
    shift = stats.mannwhitneyu(order[labels == 1], order[labels == 0])
    auc = float(shift.statistic / counts.prod())
    direct = shift if ordered else stats.chi2_contingency(pd.crosstab(kinds, labels))
    leaves = 3 if ordered else None
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    folds = GroupKFold(min(10, len(set(people))), shuffle=True, random_state=0)
    called = cross_val_predict(tree, ranks[:, None], labels, groups=people, cv=folds)
    table = np.bincount(2 * labels + called, minlength=4).reshape(2, 2)
    p = 2 * min(direct.pvalue, stats.fisher_exact(table, alternative="greater").pvalue, 0.5)
    return len(labels), max(auc, 1 - auc), int(table.trace()), float(p)
