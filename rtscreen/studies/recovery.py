"""Brings a study's folder into line with its records, after a withdrawal or an interruption."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.events import LOG
from rtscreen.files import SESSION_RECORDING
from rtscreen.studies.folder import CHANGES, SESSIONS, Settings, store, stored_changes, stored_take
from rtscreen.studies.records import Imported, Recorded, Used, Withdrawn

COPYING = ".copying"  # follows a take's name until its copy is whole
# Where the path of a report or an export may name a person.
_CODE = re.compile(rf"(?<={SESSIONS}[/\\])[\w-]+|[A-Za-z]+[-_]?\d+")


def take_lock(take: Path) -> FileLock:
    """Return the lock that is held while a take is written. A killed program gives it up."""
    return FileLock(take.with_suffix(".lock"), 0, mode=0o600, thread_local=False)


def in_progress(take: Path) -> bool:
    if not take.parent.is_dir():
        return False
    with suppress(Timeout), take_lock(take):
        return False
    return True


def holds_signal(take: Path, record: Recorded) -> bool:
    return (take / (record.file or SESSION_RECORDING)).exists()


def abandoned(take: Path, record: Recorded) -> bool:
    """Whether a take ended without a sample. One whose signal went missing later is kept."""
    had_signal = record.quality and (record.quality.clean_seconds or record.quality.unreadable)
    return not had_signal and not holds_signal(take, record) and not in_progress(take)


def found_takes(folder: Path) -> Iterator[Recorded]:
    """Yield the takes' records, and clear away the takes that never got a sample."""
    for visit in sorted((folder / SESSIONS).glob("*/*/")):
        for take in {visit / path.name.partition(".")[0] for path in visit.glob("take-*")}:
            path = take.with_suffix(".json")
            if not path.exists():
                if take.is_dir() and any(take.iterdir()):
                    raise UserError(
                        f"{take} has no {path.name} beside it. Restore that, or move the take out "
                        "of the study and bring it back with `rtscreen study add`."
                    )
                continue
            record = stored_take(path)
            if (record.participant, record.visit) != visit.parts[-2:]:
                raise UserError(
                    f"{take} was made for {record.participant} at {record.visit}. Move it back; "
                    "`rtscreen study add` enters a recording under another code or visit."
                )
            if abandoned(take, record):
                _clear(take)
            else:
                yield record


def _clear(take: Path) -> None:
    shutil.rmtree(take.with_suffix(COPYING), ignore_errors=True)
    for name in (LOG, "report.html"):
        (take / name).unlink(missing_ok=True)
    for path in take.parent.glob(f"{take.name}.*"):
        path.unlink()
    for folder in (take, *take.parents[:2]):
        with suppress(OSError):  # only what is empty goes
            folder.rmdir()


def finish_withdrawals(folder: Path, settings: Settings) -> None:
    """Remove whatever the folder still holds of anyone who has withdrawn."""
    changes = list(stored_changes(folder))
    tokens = {change.person for _, change in changes if isinstance(change, Withdrawn)}
    if not tokens:
        return

    def masked(code: re.Match[str]) -> str:
        return "(withdrawn)" if settings.token(code[0]) in tokens else code[0]

    for person in (folder / SESSIONS).glob("*/"):
        if settings.token(person.name) in tokens:
            shutil.rmtree(person)
    for partial in (folder / CHANGES).glob(".*.partial"):
        partial.unlink()
    for path, change in changes:
        if isinstance(change, Imported):
            kept = {c: v for c, v in change.values.items() if settings.token(c) not in tokens}
            if len(kept) < len(change.values):
                store(path, replace(change, values=kept))
        elif isinstance(change, Used) and (named := _CODE.sub(masked, change.path)) != change.path:
            store(path, replace(change, path=named))
