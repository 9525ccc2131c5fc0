"""Small studies, and what their folders hold."""

import rtscreen
from tests.support.signals import eeg, write_edf


def recording(path, seconds=16, seed=0, **options):
    write_edf(path, eeg(seconds, seed=seed), **options)
    return path


def small_study(folder, people=("P016", "P017"), visits="baseline,week-4"):
    """A study in which each of these people has a good first visit."""
    study = rtscreen.study_new(folder / "study", visits=visits, clean_seconds=10)
    for seed, code in enumerate(people):
        file = recording(folder / f"{seed}.edf", seed=seed)
        rtscreen.study_add(study.folder, file, participant=code, visit="baseline")
    return study


def import_text(study, text, **options):
    sheet = study.folder.with_name("sheet.csv")
    sheet.write_text(text, "utf-8")
    return rtscreen.study_import(study.folder, sheet, **options)


def contents(*folders):
    """The names and bytes of every file."""
    paths = sorted(path for folder in folders for path in folder.rglob("*"))
    return b"\0".join(bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in paths)
