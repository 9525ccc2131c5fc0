"""A study's folder, and the records in it.

study.toml                          its visits, and the clean seconds that a recording needs
site.toml, plan.toml                the defaults of `run --study`
sessions/P017/baseline/take-1/      a session, or a copy of a recording
sessions/P017/baseline/take-1.json  its record; beside it, its rows and its lock
changes/000001.json                 an imported sheet, a use or a withdrawal
register.sqlite                     an index of all those records, and the log
"""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec

from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.participants import identity
from rtscreen.settings_file import read_toml
from rtscreen.studies.records import VERSION, Change, Record, Recorded
from rtscreen.studies.visits import visit_key, visit_name
from rtscreen.values import Value

SETTINGS, SITE, PLAN = "study.toml", "site.toml", "plan.toml"
SESSIONS, CHANGES = "sessions", "changes"
CLEAN_SECONDS = 60.0


class Settings(Value, frozen=True):
    version: int
    id: str
    visits: tuple[str | int, ...] = ()
    clean_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = CLEAN_SECONDS

    def __post_init__(self) -> None:
        if len(set(map(visit_key, self.planned))) < len(self.visits):
            raise UserError("two of the study's visits have one name. Name each once.")

    @property
    def planned(self) -> tuple[str, ...]:
        return tuple(visit_name(str(visit)) for visit in self.visits)

    def token(self, code: str) -> str:
        """Return what stands for a person in the records that outlast their withdrawal."""
        return sha256(f"{self.id} {identity(code)}".encode()).hexdigest()[:24]


def is_study(path: Path) -> bool:
    return (path / SETTINGS).is_file() and (path / SESSIONS).is_dir()


def read_settings(folder: Path) -> Settings:
    if not (folder / SETTINGS).is_file():
        raise UserError(f"{folder} is not a study's folder. `rtscreen study new` makes one.")
    stated = read_toml(folder / SETTINGS, "the study's settings")
    if isinstance(version := stated.get("version"), int) and version > VERSION:
        raise UserError(f"the study {folder} was made by a newer rtscreen. Upgrade this one.")
    try:
        return msgspec.convert(stated, Settings)
    except msgspec.ValidationError as error:
        raise UserError(f"{folder / SETTINGS} is not valid: {error}. Mend it.") from error


def take_folder(folder: Path, participant: str, visit: str, number: int) -> Path:
    return folder.joinpath(SESSIONS, participant, visit, f"take-{number}")


def take_record(folder: Path, take: Recorded) -> Path:
    return take_folder(folder, take.participant, take.visit, take.number).with_suffix(".json")


def store(path: Path, record: Record) -> None:
    """Write a record whole, and through to the disk."""
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.write(msgspec.json.encode(record) + b"\n")
        file.flush()
        os.fsync(file.fileno())


def next_change(folder: Path) -> Path:
    last = max((int(path.stem) for path in _change_files(folder)), default=0)
    return folder / CHANGES / f"{last + 1:06}.json"


def stored_changes(folder: Path) -> Iterator[tuple[Path, Change]]:
    return ((path, _load(path, Change)) for path in _change_files(folder))


def stored_take(path: Path) -> Recorded:
    return _load(path, Recorded)


def _change_files(folder: Path) -> list[Path]:
    return sorted(path for path in (folder / CHANGES).glob("*.json") if path.stem.isdecimal())


def _load(path: Path, kind: object) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from a backup.") from error
