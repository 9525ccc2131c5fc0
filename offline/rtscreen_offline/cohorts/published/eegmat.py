"""EEGMAT: `Subject00_1.edf` is rest, and `Subject00_2.edf` is mental arithmetic."""

import re
from pathlib import Path

from rtscreen.bundle.manifest import Target
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.labels import Wanted

NAME = re.compile(r"Subject(\d+)_([12])\.edf", re.IGNORECASE)
CREDIT = "Zyma et al. (2019), Data 4(1):14, from PhysioNet, ODC-By 1.0."
CAUTION = "Its label is workload, in healthy volunteers: this is no model of any other condition."
TRIALS = ("rest", "arithmetic")


def load(path: Path, wanted: Wanted) -> Cohort | None:
    entries = []
    for file in sorted(path.glob("*")):
        if match := NAME.fullmatch(file.name):
            label = int(match[2]) - 1
            entries.append(
                Entry(file, f"Subject{match[1]}", (label,), wanted.overrides, TRIALS[label])
            )
    if not entries:
        return None
    targets = (Target("workload", "state"),)
    return Cohort("eegmat", tuple(entries), CREDIT, cautions=(CAUTION,), targets=targets)
