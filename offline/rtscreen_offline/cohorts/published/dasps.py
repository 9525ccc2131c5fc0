"""DASPS: `S01.mat`..., in MATLAB 7.3. Each of six situations has two segments of 15 s."""

import re
from dataclasses import dataclass
from pathlib import Path

import h5py

from rtscreen.files.recording import Contents
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.labels import Wanted
from rtscreen_offline.cohorts.published.arrays import EPOC, contents, laid_out_as, rated

NAME = re.compile(r"S\d\d\.mat", re.IGNORECASE)
RAW = re.compile(r"raw data ?\.mat", re.IGNORECASE)  # a folder of the download, despite its name
CREDIT = "DASPS: Baghdadi et al. (2019), under its own licence."


@dataclass(frozen=True)
class DaspsSegment:
    index: int

    def read(self, file: Path) -> Contents:
        with laid_out_as("DASPS"), h5py.File(file) as arrays:
            return contents(file, arrays["data"][self.index], EPOC)


def load(path: Path, wanted: Wanted) -> Cohort | None:
    path = next((folder for folder in path.glob("*") if RAW.fullmatch(folder.name)), path)
    files = [file for file in sorted(path.glob("*")) if NAME.fullmatch(file.name)]
    if not any(map(h5py.is_hdf5, files)):  # DEAP's have the same names
        return None

    def trials_of(file: Path) -> list[tuple[Entry, dict[str, float]]]:
        with h5py.File(file) as arrays:
            ratings, (before, after) = arrays["labels"][()].T, arrays["hamilton"][()].ravel()
        person, scores = file.stem.upper(), {"ham a": before, "ham a after": after}
        return [
            (
                Entry(file, person, (), wanted.overrides, str(i // 2 + 1), part=DaspsSegment(i)),
                scores | {"valence >= 5": valence, "arousal >= 5": arousal},
            )
            for i, (valence, arousal) in enumerate(ratings)
        ]

    cohort = Cohort("dasps", (), CREDIT, condition="recalling anxious situations")
    return rated(cohort, files, trials_of, wanted)
