"""A study's log."""

from pathlib import Path

from rtscreen.studies.study import LogEntry, Study


def study_log(folder: str | Path) -> list[LogEntry]:
    """Return every change to the study, the oldest first."""
    return Study(folder).log()
