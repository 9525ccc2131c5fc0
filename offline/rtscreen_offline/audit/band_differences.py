"""How the two classes differ in band power, electrode by electrode: one observation a person."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rtscreen.features.extractor import BANDS
from rtscreen_offline.audit.confounds import by_person
from rtscreen_offline.audit.raw_spectra import HZ, CohortSpectra
from rtscreen_offline.datasets.feature_cache import CachedRecording


class Difference(NamedTuple):
    electrode: str
    band: str
    test: str  # paired, where most people have both labels; otherwise Welch's
    people: int
    difference_db: float  # label 1 minus label 0
    t: float
    p: float
    p_bonferroni: float
    p_fdr: float


def group_differences(
    recordings: Sequence[CachedRecording], spectra: CohortSpectra, target: int
) -> list[Difference]:
    power = 10 ** (spectra.decibels / 10)
    table = pd.DataFrame(
        {
            (name, band): 10 * np.log10(power[:, row, (low <= HZ) & (high > HZ)].mean(axis=1))
            for row, name in enumerate(spectra.electrodes)
            for band, (low, high) in BANDS.items()
        },
        index=range(len(recordings)),
    )
    observed, rows = by_person(table, recordings, target), list[tuple[Any, ...]]()
    for place in table:
        values = observed[place].unstack("label").reindex(columns=[0, 1])
        both = values.dropna()
        paired = 2 * len(both) > len(values)
        kept = both if paired else values.drop(both.index)
        low, high = (kept[label].dropna().to_numpy(float) for label in (0, 1))
        with warnings.catch_warnings(action="ignore"):  # with too few people the result is NaN
            test = (
                stats.ttest_rel(high, low)
                if paired
                else stats.ttest_ind(high, low, equal_var=False)
            )
        if np.isfinite(test.statistic):
            kind, gap = "paired" if paired else "Welch", float(high.mean() - low.mean())
            rows.append((*place, kind, len(kept), gap, float(test.statistic), float(test.pvalue)))
    p_values = np.array([row[-1] for row in rows], float)
    bonferroni, fdr = np.minimum(p_values * len(rows), 1), stats.false_discovery_control(p_values)
    corrected = zip(rows, bonferroni.tolist(), fdr.tolist(), strict=True)
    return [Difference._make((*row, *more)) for row, *more in corrected]
