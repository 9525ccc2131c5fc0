"""Screening many recordings into one table."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from rtscreen.api.blinding import quality_only
from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.events import Event
from rtscreen.reporting.rows import Row, result_rows, write_rows
from rtscreen.scoring.default_model import Unasked
from rtscreen.scoring.model import Model, load_model
from rtscreen.user_dirs import make_private

KILLED = "the process that read it died, perhaps for want of memory. Screen it alone."

Screen = Callable[[Path, list[Model]], Iterable[Event]]


class Table(NamedTuple):
    path: Path
    rows: list[Row]
    errors: dict[Path, str]  # of the recordings that failed


def check_table(out: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise UserError(f"the table is a CSV file, so --out must end in .csv, and {out} does not.")
    if out.exists() or out.is_symlink():
        raise UserError(f"{out} exists, and is kept. Give another --out.")


def write_table(
    participants: dict[Path, str | None],
    screen: Screen,
    models: list[Model],
    out: Path,
    show_unvalidated: bool,
    blind: Container[Path],
) -> Table:
    """Write the rows of each recording, which `participants` lists with its person's code."""
    make_private(out.parent)
    with atomic_path(out, overwrite=False) as temporary:
        results = screen_rows(list(participants), screen, models, show_unvalidated)
        rows = [
            {"file": str(file), "participant": participant}
            | (quality_only(row) if file in blind else row)
            for file, participant in participants.items()
            for row in results[file]
        ]
        write_rows(rows, temporary)
    errors = {Path(str(row["file"])): str(row["error"]) for row in rows if "error" in row}
    return Table(out, rows, errors)


def screen_rows(
    files: Sequence[Path], screen: Screen, models: list[Model], show_unvalidated: bool
) -> dict[Path, list[Row]]:
    """Return each recording's rows, or one row with its error. `screen` must be picklable."""
    done: Iterable[tuple[Path, list[Row] | None]]
    if len(files) > 1 and all(model.path for model in models):
        from rtscreen.processes import in_processes

        bundles = tuple((model.path, model.engine.name) for model in models)
        job = _Job(screen, bundles, isinstance(models, Unasked), show_unvalidated)
        done = in_processes(job, files)
    else:
        done = ((file, _rows(screen, file, models, show_unvalidated)) for file in files)
    if len(files) > 1:
        console = Console(stderr=True)
        done = track(done, "Screening", len(files), console=console, refresh_per_second=2)
    return {file: rows or [{"error": KILLED}] for file, rows in done}


@dataclass(frozen=True)
class _Job:
    screen: Screen
    bundles: tuple[tuple[str, str], ...]  # each one's path and engine
    unasked: bool
    show_unvalidated: bool

    def __call__(self, file: Path) -> list[Row]:
        models = [_loaded(*bundle) for bundle in self.bundles]
        models = Unasked(models) if self.unasked else models
        return _rows(self.screen, file, models, self.show_unvalidated)


_loaded = cache(load_model)  # once in each process


def _rows(screen: Screen, file: Path, models: list[Model], show_unvalidated: bool) -> list[Row]:
    try:
        return result_rows(screen(file, models), show_unvalidated=show_unvalidated)
    except (UserError, OSError) as error:
        return [{"error": str(error)}]
    except Exception as error:  # whatever one file does, the others go on
        return [{"error": f"rtscreen failed on it ({type(error).__name__}: {error})."}]
