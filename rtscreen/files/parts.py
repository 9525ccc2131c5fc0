"""Finds the other files of a recording, which its header names as they were called when saved."""

from pathlib import Path, PureWindowsPath

from rtscreen.errors import UserError


def beside(path: Path, suffix: str) -> Path | None:
    """Return the file that differs from `path` only in its suffix, which may be in either case."""
    spellings = (path.with_suffix(s) for s in (suffix, suffix.lower(), suffix.upper()))
    return next(filter(Path.is_file, spellings), None)


def find_part(header: Path, stated: str, usual_suffix: str) -> Path | None:
    """Return the part that bears the header's name, or else the one that the header states.

    After files are renumbered, the stated name may be another person's. So it counts only
    where no other header bears that name.
    """
    name = PureWindowsPath(stated.strip().replace("$b", header.stem))
    if own := beside(header, name.suffix or usual_suffix) or beside(header, usual_suffix):
        return own
    named = header.parent / name.name
    return named if named.is_file() and not beside(named, header.suffix) else None


def data_part(header: Path, stated: str, usual_suffix: str) -> Path:
    if part := find_part(header, stated, usual_suffix):
        return part
    raise missing_part(header, usual_suffix)


def missing_part(path: Path, suffix: str) -> UserError:
    return UserError(
        f"{path} needs {path.stem}{suffix} beside it. "
        "Keep a recording's files together, under one name."
    )


def borrowed(header: Path, *parts: Path | None) -> list[str]:
    """Return a notice for each part that bears another name, which may be a person's."""
    return [
        f"{header.name} has no {part.suffix} file of its own name, so the one that it points to "
        "was read. Check that both are of one recording."
        for part in parts
        if part and part.stem != header.stem
    ]
