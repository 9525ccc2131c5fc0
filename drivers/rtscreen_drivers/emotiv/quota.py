"""Counts activated sessions, so that a program which restarts cannot use up a licence."""

import os
import time
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.user_dirs import state_folder

LIMIT = "EMOTIV_SESSIONS_A_DAY"
USUAL_LIMIT = 100
MOST_WASTED = 3  # sessions in a row that were activated, and then gave no EEG stream
DAY = 24 * 3600  # seconds


def check() -> None:
    """Refuse if another session should not be activated now."""
    limit = os.environ.get(LIMIT, "").strip() or str(USUAL_LIMIT)
    if not limit.isdecimal():
        raise UserError(f"{LIMIT} is a number of sessions, such as {USUAL_LIMIT}.")
    if len(_recent("wasted")) >= MOST_WASTED:
        raise UserError(
            f"Emotiv's last {MOST_WASTED} sessions gave no EEG, and each may have cost one of the "
            f"licence's. See that the licence covers raw EEG, then delete {_folder('wasted')}."
        )
    if (count := len(_recent("activated"))) >= int(limit):
        raise UserError(
            f"{count} Emotiv sessions were activated in the last 24 hours, and each may have cost "
            f"one of the licence's. To allow more, raise {LIMIT}."
        )


def count_activation() -> None:
    """Count a session. It counts as wasted too, until `count_success`."""
    for kind in ("activated", "wasted"):
        try:
            (_folder(kind) / f"{time.time_ns()}-{os.getpid()}").touch()
        except OSError as error:
            raise UserError(f"cannot count Emotiv's sessions in {_folder(kind)}.") from error


def count_success() -> None:
    for file in _folder("wasted").glob("*"):
        file.unlink(missing_ok=True)


def _folder(kind: str) -> Path:
    """Return a folder with an empty file for each session, which beds can share without a lock."""
    return state_folder(f"emotiv-{kind}")


def _recent(kind: str) -> list[Path]:
    since = str(time.time_ns() - DAY * 10**9)
    for file in _folder(kind).glob("*"):
        if file.name < since:
            file.unlink(missing_ok=True)
    return list(_folder(kind).glob("*"))
