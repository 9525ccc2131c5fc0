"""A session's folder: private to its owner, and never overwritten."""

import secrets
import time
from pathlib import Path

from rtscreen.errors import UserError

EVENTS = "events.jsonl"


def new_session(out: str | Path | None) -> tuple[str, Path]:
    """The id and the folder: `out` if that is new or empty, and otherwise a new one inside it."""
    session = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder = Path("sessions", session) if out is None else Path(out)
    if (folder / EVENTS).exists():
        raise UserError(f"{folder} holds a session already, which is kept. Give another --out.")
    if folder.is_dir() and any(folder.iterdir()):
        folder /= session
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        (folder / EVENTS).touch(0o600, exist_ok=False)
    except OSError as error:
        raise UserError(
            f"cannot record in {folder}: {error.strerror}. Give another --out."
        ) from error
    return session, folder.resolve()
