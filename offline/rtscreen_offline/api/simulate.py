"""A simulated cohort with planted effects, on which every named recipe can be tried."""

import csv
import math
from itertools import count, islice
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt

from rtscreen.api.study.add import study_add
from rtscreen.errors import UserError
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Chunk
from rtscreen.layout.header import SIMULATOR, Column, Header
from rtscreen.layout.resolve import resolve
from rtscreen.participants import identity
from rtscreen.sources import simulated
from rtscreen.studies.study import Study
from rtscreen.values import Array
from rtscreen_offline.cohorts import table
from rtscreen_offline.cohorts.published import deap

ELECTRODES = tuple(deap.ELECTRODES.split())  # they include every named recipe's
SFREQ = 128
LEAD_SECONDS, TRIALS, TRIAL_SECONDS = 30, 12, 10  # the lead is for ICA to learn from
MAX_PEOPLE = 1000
SHEET = "questionnaires.csv"
MARGIN, MAX_VISIT_SECONDS = 1.5, 900  # a visit lasts so many times the clean seconds that it needs
# What a label of 1 adds: a rhythm's band in Hz, its µV, and where. None of it is physiology.
TRAITS = {
    "depression": ((9, 12), 9, ("Fp1",)),
    "anxiety": ((4, 24), 16, ("T8", "P8")),
    "stress": ((13, 22), 6, ("Fz", "Cz", "P3", "P4")),
    "fatigue": ((4, 8), 7, ("P7", "P3", "P4", "O1", "O2")),
}
STATES = {"arousal": ((14, 22), 7, ("F3", "F4")), "valence": ((9, 12), 9, ("F7", "T7"))}


def simulate(
    out: str | Path,
    *,
    people: int = 20,
    seed: int = 0,
    shuffle: bool = False,
    study: str | Path | None = None,
) -> Path:
    """Write recordings and their table into a new folder; returns the table.

    With `shuffle` the labels have nothing to do with the signal, so a model must stay at chance.
    With `study` the people come to each of its visits, and the table is a sheet to import.
    """
    out = Path(out)
    if not 2 <= people <= MAX_PEOPLE or seed < 0:
        raise UserError(f"--people is from 2 to {MAX_PEOPLE}, and --seed is 0 or more.")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists already. Give a new folder.")
    if study is not None:
        return _enrol(Study(study), out, people, seed, shuffle)
    out.mkdir(parents=True, exist_ok=True)
    planted = _labels(np.random.default_rng([seed, 0]), people)
    listed = _labels(np.random.default_rng([seed, 1]), people) if shuffle else planted
    rows: list[tuple[object, ...]] = [
        ("file", "participant", "trial", "start", "end", *TRAITS, *STATES)
    ]
    for person in range(people):
        code, samples = f"SIM{person + 1:02}", _signal(planted[person], seed * MAX_PEOPLE + person)
        _record(out / f"{code}.xdf", samples)
        for trial, labels in enumerate(listed[person]):
            start = LEAD_SECONDS + trial * TRIAL_SECONDS
            rows.append((f"{code}.xdf", code, trial + 1, start, start + TRIAL_SECONDS, *labels))
    return _write(out / table.NAME, rows)


def _enrol(study: Study, out: Path, people: int, seed: int, shuffle: bool) -> Path:
    """Add people after the study's own. One long signal of each is cut into their visits."""
    takes = study.takes()
    if any(take.record.headset.device != SIMULATOR for take in takes):
        raise UserError(f"{study.folder} holds other recordings. Practise in a study of its own.")
    if (seconds := math.ceil(MARGIN * study.settings.clean_seconds)) > MAX_VISIT_SECONDS:
        raise UserError("the study asks for too much clean signal. Use --clean-seconds 60.")
    visits, known = study.visit_names() or ["1"], set(map(identity, study.participants()))
    codes = ((n, f"SIM{n:02}") for n in count(1))
    free = ((n, c) for n, c in codes if identity(c) not in known and not study.is_withdrawn(c))
    rng = np.random.default_rng([seed, 3, len(known)])
    planted = rng.permutation(np.arange(people) % 2)
    listed = rng.permutation(planted) if shuffle else planted
    trials = math.ceil(seconds * len(visits) / TRIAL_SECONDS)
    rows: list[tuple[object, ...]] = [("participant", "visit", "diagnosis", "age", "sex", "PHQ-9")]
    out.mkdir(parents=True, exist_ok=True)
    for (number, code), ill, said in zip(free, planted, listed, strict=False):
        labels = rng.integers(0, 2, (trials, len(TRAITS | STATES)))
        labels[:, : len(TRAITS)] = ill, *labels[0, 1 : len(TRAITS)]
        samples = _signal(labels, (seed + 1) * MAX_PEOPLE**2 + number)
        person = ("control", "MDD")[said], rng.integers(18, 70), rng.choice(("female", "male"))
        for place, visit in enumerate(visits):
            _record(
                file := out / "visit.xdf", samples[place * seconds * SFREQ :][: seconds * SFREQ]
            )
            study_add(study.folder, file, participant=code, visit=visit)
            file.unlink()
            rows.append((code, visit, *person, rng.integers(0, 9) + said * (12 - 3 * (place > 0))))
    return _write(out / SHEET, rows)


def _record(path: Path, samples: Array) -> None:
    columns = tuple(Column(name, "microvolts", "EEG") for name in ELECTRODES)
    header = Header("simulated participant", SFREQ, columns, "EEG", SIMULATOR)
    recorder = Recorder(path, header, resolve(header))
    recorder.write(Chunk(samples.astype(np.float32), np.arange(len(samples)) / SFREQ))
    recorder.close()


def _write(path: Path, rows: list[tuple[object, ...]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def _labels(rng: np.random.Generator, people: int) -> Array:
    """Draw (people, trials, targets). Half the people have each trait; half the trials, a state."""
    traits = rng.permuted(np.tile(np.arange(people) % 2, (len(TRAITS), 1)), axis=1).T
    quadrants = rng.permuted(np.tile(np.arange(TRIALS) % 4, (people, 1)), axis=1)
    return np.dstack((traits[:, None].repeat(TRIALS, axis=1), quadrants // 2, quadrants % 2))


def _signal(labels: Array, seed: int) -> Array:
    """Simulate one person's (samples, electrodes), in µV."""
    seconds = LEAD_SECONDS + len(labels) * TRIAL_SECONDS
    samples = np.vstack(list(islice(simulated.simulate(ELECTRODES, SFREQ, seed), seconds)))
    rng = np.random.default_rng([seed, 2])
    trial = np.maximum(np.arange(len(samples)) // SFREQ - LEAD_SECONDS, 0) // TRIAL_SECONDS
    for (band, microvolts, sites), present in zip(
        (TRAITS | STATES).values(), labels[trial].T, strict=True
    ):
        rhythm = sosfilt(
            butter(4, band, "band", fs=SFREQ, output="sos"), rng.standard_normal(len(samples))
        )
        rhythm *= present * microvolts * rng.uniform(0.7, 1.3) / rhythm.std()
        samples[:, [ELECTRODES.index(site) for site in sites]] += rhythm[:, None]
    return samples * rng.uniform(0.85, 1.15, len(ELECTRODES))  # electrode gains vary by person
