"""DREAMER: one file, `DREAMER.mat`, of people watching film clips in an Emotiv EPOC."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.io import loadmat

from rtscreen.files.recording import Contents
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.labels import Wanted
from rtscreen_offline.cohorts.published.arrays import EPOC, contents, laid_out_as, loaded, rated

CREDIT = "DREAMER: Katsigiannis and Ramzan (2018), IEEE JBHI 22(1), under its own licence."
RATINGS = ("Valence", "Arousal", "Dominance")


@dataclass(frozen=True)
class DreamerTrial:
    person: int
    clip: int

    def read(self, file: Path) -> Contents:
        with laid_out_as("DREAMER"):
            clips = loaded(file, _people)[self.person]["EEG"][0, 0]["stimuli"]
            return contents(file, clips.ravel()[self.clip], EPOC)


def _people(file: Path) -> list[Any]:
    return [person[0, 0] for person in loadmat(file)["DREAMER"][0, 0]["Data"].ravel()]


def load(path: Path, wanted: Wanted) -> Cohort | None:
    files = [file for file in (path, *path.glob("*")) if file.name.lower() == "dreamer.mat"]
    if not files:
        return None

    def trials_of(file: Path) -> list[tuple[Entry, dict[str, float]]]:
        trials = []
        for person, data in enumerate(loaded(file, _people)):
            scores = {f"{name.lower()} > 3": data[f"Score{name}"].ravel() for name in RATINGS}
            for clip, ratings in enumerate(zip(*scores.values(), strict=True)):
                code, part = f"S{person + 1:02}", DreamerTrial(person, clip)
                entry = Entry(file, code, (), wanted.overrides, str(clip + 1), part=part)
                trials.append((entry, dict(zip(scores, ratings, strict=True))))
        return trials

    return rated(
        Cohort("dreamer", (), CREDIT, condition="film clips"), files[:1], trials_of, wanted
    )
