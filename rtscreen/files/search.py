"""Finds the recordings and sessions in folders, each once."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.files import READERS, SESSION_RECORDING, files_read
from rtscreen.layout.remarks import some_of

PEEK, FEWEST_LINES = 2**16, 256  # a text file with fewer bytes and fewer lines holds no recording
TABLE_START = b"file,participant,"  # of the tables that rtscreen writes
_TEXT = (".csv", ".tsv", ".txt")
_BIDS_TABLE = re.compile(
    r"(^|_)(participants|sessions|scans|channels|electrodes|events|physio|stim|beh)\.tsv(\.gz)?$"
)
_BIDS_COPIES = ("sourcedata", "derivatives", "code", "stimuli", "phenotype")


def is_collection(path: Path) -> bool:
    """Whether this is a folder to search, and not itself a session or a recording."""
    if not os.path.isdir(path):  # noqa: PTH112  (it does not raise for want of permission)
        return False
    return path.suffix.lower() != ".mff" and not os.path.exists(path / SESSION_RECORDING)  # noqa: PTH110


def find_recordings(
    paths: Iterable[str | Path], tell: Callable[[str], object] = lambda _: None
) -> list[Path]:
    """Return what is named, with each folder replaced by the recordings and sessions under it."""
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        inside = [path]
        if is_collection(path):
            candidates = list(_walk(path, set()))
            inside = _whole([file for file in candidates if _may_hold_signal(file)], tell)
            tables = [file.name for file in candidates if not _may_hold_signal(file)]
            if tables:
                tell(f"Left out, as they do not look like recordings: {some_of(tables)}.")
            if not inside:
                raise UserError(
                    f"there is no recording or session in {path}. rtscreen reads "
                    f"{', '.join(READERS)}."
                )
        for each in inside:
            recording = each.parent if each.name == SESSION_RECORDING else each
            found.setdefault(os.path.realpath(recording), each)
    return list(found.values())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in seen:  # a link leads back
        return
    seen.add(real)
    try:
        entries = sorted(folder.iterdir(), key=_natural)
    except OSError:
        yield folder  # opening it gives the error
        return
    bids = folder / "dataset_description.json" in entries
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(".") or (bids and name in _BIDS_COPIES) or _BIDS_TABLE.search(name):
            continue
        if is_collection(entry):
            yield from _walk(entry, seen)
        elif name.endswith(tuple(READERS)) or os.path.isdir(entry):  # noqa: PTH112
            yield entry


def _natural(path: Path) -> list[str]:
    """Sort S2 before S10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _may_hold_signal(path: Path) -> bool:
    """Tell a recording in text, which is long and mostly digits, from notes and tables."""
    if path.suffix.lower() not in _TEXT:
        return True
    try:
        with path.open("rb") as file:
            start = file.read(PEEK)
    except OSError:
        return True
    if start.removeprefix(b"\xef\xbb\xbf").replace(b";", b",").startswith(TABLE_START):
        return False
    rows = start[len(start) // 2 :]  # past any header
    numeric = len(re.findall(rb"\d", rows)) > len(re.findall(rb"[A-Za-z]", rows))
    return numeric and (len(start) == PEEK or len(start.splitlines()) >= FEWEST_LINES)


def _whole(paths: list[Path], tell: Callable[[str], object]) -> list[Path]:
    """Drop the files that are parts of another, and exports that lie beside their source."""
    parts: set[Path] = set()
    for path in paths:
        with suppress(UserError, OSError):  # the error comes when it is opened
            if not path.is_dir():
                main, *others = files_read(path)
                parts |= {path, *others} - {main}
    sources = {path.with_name(f"{path.stem}-eeg") for path in paths}
    exports = [path for path in paths if path.with_suffix("") in sources]
    if exports:
        tell(f"Left out, as exports of other recordings: {some_of([p.name for p in exports])}.")
    parts.update(exports)
    return [path for path in paths if path not in parts]
