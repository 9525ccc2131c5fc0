"""DEAP, as its authors preprocessed it: `s01.mat`..., or the same as pickles, `s01.dat`."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from scipy.io import loadmat

from rtscreen.files.recording import Contents
from rtscreen.values import Array
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.labels import Wanted
from rtscreen_offline.cohorts.published.arrays import contents, laid_out_as, loaded, rated
from rtscreen_offline.cohorts.published.safe_pickle import read_arrays

NAME = re.compile(r"s\d\d\.(mat|dat)", re.IGNORECASE)
CREDIT = (
    "DEAP: Koelstra et al. (2012), IEEE Trans. Affective Computing 3(1), under its own licence."
)
ELECTRODES = (
    "Fp1 AF3 F3 F7 FC5 FC1 C3 T7 CP5 CP1 P3 P7 PO3 O1 Oz Pz "
    "Fp2 AF4 Fz F4 F8 FC6 FC2 Cz C4 T8 CP6 CP2 P4 P8 PO4 O2"
)
RATINGS = ("valence >= 5", "arousal >= 5", "dominance >= 5", "liking >= 5")
# Of the 3 s baseline the last two settle the filters, so that windows begin with the video.
SKIPPED, VIDEO = 128, (2.0, math.inf)


@dataclass(frozen=True)
class DeapTrial:
    index: int

    def read(self, file: Path) -> Contents:
        with laid_out_as("DEAP"):
            samples = loaded(file, _arrays)["data"][self.index, :32, SKIPPED:].T
        return contents(file, samples, ELECTRODES.split())


def _arrays(file: Path, *names: str) -> dict[str, Array]:
    if file.suffix.lower() == ".dat":
        return read_arrays(file)
    return loadmat(file, variable_names=names or None)


def load(path: Path, wanted: Wanted) -> Cohort | None:
    # Where a person has both files, the .mat sorts last and is the one kept.
    files = {f.stem.lower(): f for f in sorted(path.glob("*")) if NAME.fullmatch(f.name)}
    if not files:
        return None

    def trials_of(file: Path) -> list[tuple[Entry, dict[str, float]]]:
        person = file.stem.lower()
        return [
            (
                Entry(file, person, (), wanted.overrides, str(i + 1), "", DeapTrial(i), VIDEO),
                dict(zip(RATINGS, ratings, strict=True)),
            )
            for i, ratings in enumerate(_arrays(file, "labels")["labels"])
        ]

    cohort = Cohort("deap", (), CREDIT, condition="music videos")
    return rated(cohort, list(files.values()), trials_of, wanted)
