"""Making a study's register again."""

from pathlib import Path

from rtscreen.studies.study import Study


def study_rebuild(folder: str | Path) -> Study:
    """Make the register again from the sessions, the imported sheets and the withdrawals."""
    study = Study(folder)
    study.register.rebuild()
    return study
