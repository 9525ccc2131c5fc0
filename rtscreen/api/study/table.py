"""Writing a whole study as one table."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rtscreen.analysis.table import study_rows, write_dictionary
from rtscreen.api.screen_table import check_table
from rtscreen.api.study.gathering import gather
from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.reporting.rows import Row, write_rows
from rtscreen.scoring.model import Models, load_models
from rtscreen.studies.study import Study
from rtscreen.user_dirs import make_private


class StudyTable(NamedTuple):
    path: Path
    dictionary: Path
    rows: list[Row]


def study_table(
    folder: str | Path,
    *,
    out: str | Path,
    model: Models | None = None,
    setup: str | None = None,
    unblind: bool = False,
    tell: Callable[[str], object] = lambda _: None,
) -> StudyTable:
    """Write a row for each participant, visit and phase, and a data dictionary beside it.

    A session has the scores that it got. With `model`, every recording is scored by that instead.
    """
    study, path = Study(folder), Path(out)
    check_table(path)
    check_table(dictionary := path.with_name(f"{path.stem}-dictionary.csv"))
    if setup and not model:
        raise UserError("--setup says where a model was validated. Give that model with --model.")
    visits, _ = gather(study, load_models(model or []), setup, unblind=unblind, tell=tell)
    if not visits:
        raise UserError(f"the study {folder} is empty. Record, add or import something first.")
    rows, meanings = study_rows(visits)
    make_private(path.parent)
    with (
        atomic_path(path, overwrite=False) as table,
        atomic_path(dictionary, overwrite=False) as beside,
    ):
        write_rows(rows, table)
        write_dictionary(rows, meanings, beside)
        study.record_use("export", path, (visit.participant for visit in visits))
    for visit in visits:
        if visit.error:
            tell(f"{visit.participant} at {visit.visit}: {visit.error}")
    return StudyTable(path, dictionary, rows)
