"""Recordings on disk."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides

SESSION_RECORDING = "raw.xdf"

# Named, not imported: a live session should not pay for MNE.
READERS = {
    ".edf": "rtscreen.files.edf:read",
    ".bdf": "rtscreen.files.edf:read",
    ".xdf": "rtscreen.files.xdf:read",
}


def open_recording(path: str | Path, overrides: Overrides = NO_OVERRIDES) -> Recording:
    """Open a recording, or a session's folder."""
    path = Path(path)
    if path.is_dir():
        if not (path / SESSION_RECORDING).is_file():
            raise UserError(f"{path} is a folder, but no session's. Name a recording inside it.")
        path /= SESSION_RECORDING
    if not path.is_file():
        raise UserError(f"there is no file {path}.")
    if path.suffix.lower() not in READERS:
        raise UserError(f"{path} is no EEG file that rtscreen reads ({', '.join(READERS)}).")
    read: Callable[[Path], Contents] = resolve_name(READERS[path.suffix.lower()])
    return Recording(read(path), overrides)
