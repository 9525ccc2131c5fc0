"""Whether what is stored is blind, and what a table may then hold of it."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from rtscreen.analysis.dictionary import describe
from rtscreen.errors import UserError
from rtscreen.events import Notice, Started
from rtscreen.reporting.event_log import Record
from rtscreen.reporting.rows import Row
from rtscreen.settings_file import read_toml
from rtscreen.studies.folder import SITE, is_study
from rtscreen.verdicts.blind import NOTICE


def is_blind(recording: Path) -> bool:
    """Whether it is a blind session, an export in its folder, or part of a blind study."""
    path = recording.resolve()
    for folder in (path, *path.parents):
        with suppress(OSError):  # a folder that cannot be entered
            if _blind_session(folder) or (is_study(folder) and blind_site(folder / SITE)):
                return True
    return False


def _blind_session(folder: Path) -> bool:
    """Its first two lines both say so, so that one damaged line unblinds nobody."""
    with suppress(UserError):
        return any(
            (isinstance(e, Started) and e.blind) or (isinstance(e, Notice) and e.code == NOTICE)
            for e in islice(Record(folder), 2)
        )
    return False


def blind_site(file: Path | None) -> bool:
    site = read_toml(file, "the site file") if file and file.is_file() else {}
    stated = [str(value).casefold() for key, value in site.items() if key.casefold() == "blind"]
    return any(value not in ("false", "no", "off", "0") for value in stated)


def quality_only(row: Row) -> Row:
    return {name: row[name] for name in row if describe(name).source in ("study", "quality")}
