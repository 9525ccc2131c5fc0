"""A simulated study with repeated visits, whose truth is known."""

import numpy as np

from rtscreen.api.study.add import study_add
from rtscreen.api.study.new import study_new
from rtscreen.studies.records import Imported
from tests.support.signals import eeg, write_edf

NAMES = ("F3", "F4", "O1", "O2")
SFREQ, SECONDS = 128.0, 24


def recording(path, seed, peak_hz=10.0, ill=False, seconds=SECONDS, annotations=()):
    """The person's alpha has its peak at `peak_hz`. The ill have a fast rhythm at F3."""
    samples, rng = 0.4 * eeg(seconds, NAMES, SFREQ, seed), np.random.default_rng(seed)
    turns = 2 * np.pi * np.arange(len(samples)) / SFREQ
    drift = rng.normal(0, 0.08, (2, len(samples))).cumsum(axis=1)
    samples[:, 2:] += 20 * np.sin(peak_hz * turns + drift[0])[:, None]
    samples[:, 0] += ill * 5 * np.sin(16 * turns + drift[1])
    return write_edf(path, samples, NAMES, SFREQ, annotations=annotations)


def add(study, code, visit, seed, *, repeat=False, **signal):
    file = recording(study.folder.parent / f"{seed}.edf", seed, **signal)
    return study_add(study.folder, file, participant=code, visit=visit, repeat=repeat)


def enter(study, values):
    study.change(Imported(values))


def new_study(folder):
    return study_new(folder / "study", visits="baseline,week-4", clean_seconds=12)


def peak_of(person):
    return 8.5 + 0.25 * person


def repeated_study(folder, people=12):
    """Everybody comes twice, with the same alpha peak, but for P1, whose peak rises by 2 Hz."""
    study = new_study(folder)
    for person in range(1, people + 1):
        for second, visit in enumerate(study.visit_names()):
            peak = peak_of(person) + 2 * (second and person == 1)
            add(study, f"P{person}", visit, 2 * person + second, peak_hz=peak, ill=person % 2)
    enter(
        study,
        {
            f"P{n}": {
                "": {"diagnosis": ("control", "MDD")[n % 2], "age": str(20 + n), "sex": "female"},
                "baseline": {"PHQ-9": str(3 + 12 * (n % 2))},
                "week-4": {"PHQ-9": str(4 + 12 * (n % 2 and n > 1))},
            }
            for n in range(1, people + 1)
        },
    )
    return study
