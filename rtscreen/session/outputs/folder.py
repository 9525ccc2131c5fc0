"""A session's folder: private to its owner, and never overwritten."""

from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.events import LOG
from rtscreen.user_dirs import make_private, new_private_file, restrict


def make_folder(session: str, out: str | Path | None, sessions: str | Path) -> Path:
    """Use `out` if it is new or empty. Otherwise make a folder in it, or else in `sessions`."""
    folder = Path(sessions, session) if out is None else Path(out)
    if (folder / LOG).exists():
        raise UserError(f"{folder} holds a session already, which is kept. Give another --out.")
    if folder.is_dir() and any(folder.iterdir()):
        folder /= session
    try:
        restrict(make_private(folder))
        new_private_file(folder / LOG)
    except OSError as error:
        raise UserError(
            f"cannot record in {folder}: {error.strerror}. Give another --out."
        ) from error
    return folder.resolve()
