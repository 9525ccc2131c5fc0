"""Mumtaz (2016): a folder of `H S1 EC.edf`, `MDD S1 EC.edf`... Only eyes-closed files are used."""

import re
from pathlib import Path

from rtscreen.bundle.manifest import Target
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.labels import Wanted

NAME = re.compile(r"(?:\d+[\s_]*)?(H|MDD)[\s_]+S(\d+)[\s_]+EC\.edf", re.IGNORECASE)
CREDIT = (
    "Mumtaz (2016), MDD Patients and Healthy Controls EEG Data (New), "
    "doi:10.6084/m9.figshare.4244171.v2, CC BY 4.0; diagnosed by clinicians at "
    "Hospital Universiti Sains Malaysia."
)
CONFOUND = (
    "In Mumtaz2016 diagnosis is confounded with recording batch: most controls were recorded "
    "before any patient, and with another number of channels. A model can learn that instead, "
    "so accuracy on it overstates how well depression itself is detected."
)


def load(path: Path, wanted: Wanted) -> Cohort | None:
    matches = [(f, m) for f in sorted(path.glob("*")) if (m := NAME.fullmatch(f.name))]
    if not matches:
        return None
    entries = tuple(
        Entry(file, f"{m[1].upper()} S{int(m[2])}", (int(m[1].upper() == "MDD"),), wanted.overrides)
        for file, m in matches
    )
    device = "BrainMaster Discovery"
    targets = (
        None if wanted.targets == ("depression",) and not wanted.rules else (Target("depression"),)
    )
    return Cohort(
        "mumtaz2016", entries, CREDIT, device, "rest, eyes closed", (CONFOUND,), targets=targets
    )
