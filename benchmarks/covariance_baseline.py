"""The script that a researcher would write with MNE and pyRiemann: five folds of people.

python -m benchmarks.covariance_baseline COHORT.csv
"""

import sys
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler

BANDS = ((4, 8), (8, 13), (13, 20), (20, 27))


class Classifier:
    """Takes covariances, (windows, bands, electrodes, electrodes)."""

    def fit(self, covariances, labels):
        self.spaces = [TangentSpace() for _ in BANDS]
        rows = np.hstack([s.fit_transform(covariances[:, k]) for k, s in enumerate(self.spaces)])
        self.scaler = StandardScaler()
        self.line = LogisticRegression(C=10 / len(rows), class_weight="balanced")
        self.line.fit(self.scaler.fit_transform(rows), labels)
        return self

    def scores(self, covariances):
        rows = np.hstack([s.transform(covariances[:, k]) for k, s in enumerate(self.spaces)])
        return self.line.predict_proba(self.scaler.transform(rows))[:, 1]


def covariances_of(bands):
    """`bands` holds each band's windows, (windows, electrodes, samples)."""
    return np.stack([Covariances("oas").transform(windows) for windows in bands], axis=1)


def main(table: Path) -> None:
    mne.set_log_level("error")
    rows = pd.read_csv(table).query("condition == 'eyes closed'").reset_index()
    parts = []
    for row in rows.itertuples():
        raw = mne.io.read_raw_edf(table.parent / row.file, preload=True)
        raw.crop(row.start, min(row.end, raw.times[-1]))
        filtered = (raw.copy().filter(*band) for band in BANDS)
        epochs = (mne.make_fixed_length_epochs(each, 2.0) for each in filtered)
        parts.append(covariances_of(each.get_data(units="uV") for each in epochs))
    covariances = np.concatenate(parts)
    people = np.repeat(np.arange(len(rows)), [len(part) for part in parts])
    labels, scores = rows.epilepsy.to_numpy()[people], np.zeros(len(people))
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0).split(people, labels, people)
    for train, test in folds:
        scores[test] = Classifier().fit(covariances[train], labels[train]).scores(covariances[test])
    means = np.bincount(people, scores) / np.bincount(people)
    print(f"AUC {roc_auc_score(rows.epilepsy, means):.3f} of {len(rows)} people")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
