"""Where a report may go: to a new file, or over an earlier report of the same recording."""

from hashlib import sha256
from pathlib import Path

from rtscreen.errors import UserError


def stamp(subject: str) -> str:
    """Return the tag by which a report of `subject` is known again."""
    return f'<meta name="rtscreen-report" content="{sha256(subject.encode()).hexdigest()[:16]}">'


def destination(out: str | Path | None, default: Path, subject: str) -> Path:
    """Choose the path, and refuse one that holds anything else. `out` may be a folder."""
    path = default if out is None else Path(out)
    if out is not None and path.is_dir():
        path /= default.name
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(
            f"a report is an HTML file, so --out must end in .html, and {path} does not. "
            "For a PDF, print it from a browser."
        )
    if not path.parent.is_dir():
        raise UserError(f"there is no folder {path.parent}. Make it, or give another --out.")
    if path.exists() or path.is_symlink():
        if path.is_file():
            with path.open("rb") as file:
                if stamp(subject).encode() in file.read(1024):
                    return path
        raise UserError(
            f"{path} is no report of this recording, so it is kept. Give another --out."
        )
    return path
