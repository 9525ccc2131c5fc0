"""Opens recordings on disk, choosing the reader by the file's suffix."""

from collections.abc import Callable
from importlib import import_module
from itertools import chain
from pathlib import Path
from types import ModuleType

from rtscreen.errors import UserError
from rtscreen.files.bad_marks import MARKS, with_marks
from rtscreen.files.damage import refusing
from rtscreen.files.parts import beside
from rtscreen.files.recording import Contents, Recording
from rtscreen.files.sidecars import find_sidecars, with_sidecars
from rtscreen.layout.header import NO_OVERRIDES, Overrides

SESSION_RECORDING = "raw.xdf"

# Readers are imported on first use, so a live session does not load MNE or pandas.
READERS = {
    suffix: f"rtscreen.files.{module}"
    for module, suffixes in {
        "edf": ".edf .bdf",
        "gdf": ".gdf",
        "brainvision": ".vhdr",
        "eeglab": ".set",
        "fif": ".fif .fif.gz",
        "nihon_kohden": ".eeg",
        "nicolet": ".data",
        "persyst": ".lay",
        "curry": ".cdt .dap",
        "cnt": ".cnt",
        "egi": ".raw .mff",
        "xdf.reader": ".xdf .xdfz .xdf.gz",
        "grecorder": ".hdf5 .h5",
        "text.reader": ".csv .tsv .txt .csv.gz .tsv.gz .txt.gz",
    }.items()
    for suffix in suffixes.split()
}
# A part that the user may name, with the files that can stand for its recording.
_MAIN_FILES = {
    ".eeg": (".vhdr",),
    ".vmrk": (".vhdr",),
    ".fdt": (".set",),
    ".dat": (".vhdr", ".lay", ".set", ".dap"),
    ".head": (".data",),
    ".21e": (".eeg",),
    ".pnt": (".eeg",),
}
# The parts that are found by name alone. A reader whose header names them has a `parts` function.
_COMPANIONS = {
    ".eeg": (".21E", ".PNT", ".LOG"),
    ".data": (".head",),
    ".cdt": (".cdt.dpa", ".cdt.dpo", ".cdt.cef", ".cdt.ceo"),
    ".dap": (".dat", ".rs3", ".cef", ".ceo"),
    ".cnt": (".evt", ".seg", ".trg"),
}


def open_recording(path: str | Path, overrides: Overrides = NO_OVERRIDES) -> Recording:
    """Open a recording, or a session's folder. `FILE.xdf#STREAM` picks one of several streams."""
    return with_marks(Recording(read_contents(path), overrides), marks_path(path))


def marks_path(path: str | Path) -> Path:
    """Return the file that holds a recording's review. It may not exist."""
    path = Path(path)
    main = path if ".xdf#" in path.name else _existing(path)
    return main.with_name(main.name + MARKS)


def read_contents(path: str | Path) -> Contents:
    path = Path(path)
    stem, mark, stream = path.name.partition(".xdf#")
    if mark and not path.exists():
        from rtscreen.files.xdf import reader as xdf

        path = _existing(path.with_name(f"{stem}.xdf"))
        return with_sidecars(path, xdf.read(path, stream))
    path = _existing(path)
    read: Callable[[Path], Contents] = _reader(path).read
    return with_sidecars(path, read(path))


def files_read(path: Path) -> list[Path]:
    """Return the files that hold a recording's samples, header, markers and sidecars."""
    path = _existing(path)
    if path.is_dir():
        return sorted(filter(Path.is_file, path.iterdir()))
    with refusing(path):
        named: list[Path] = getattr(_reader(path), "parts", lambda _: [])(path)
    companions = (beside(path, suffix) for suffix in _COMPANIONS.get(path.suffix.lower(), ()))
    reviewed = filter(Path.is_file, [marks_path(path)])
    return [path, *named, *filter(None, companions), *chain(*find_sidecars(path)), *reviewed]


def _reader(path: Path) -> ModuleType:
    suffix = next((suffix for suffix in READERS if path.name.lower().endswith(suffix)), None)
    if suffix is None:
        raise UserError(f"{path} is not an EEG file that rtscreen reads ({', '.join(READERS)}).")
    return import_module(READERS[suffix])


def _existing(path: Path) -> Path:
    if path.is_dir():
        if path.suffix.lower() == ".mff":
            return path
        if not (path / SESSION_RECORDING).is_file():
            raise UserError(f"{path} is a folder, but not a session's. Name a recording inside it.")
        path /= SESSION_RECORDING
    if not path.is_file():
        raise UserError(f"there is no file {path}.")
    mains = (beside(path, suffix) for suffix in _MAIN_FILES.get(path.suffix.lower(), ()))
    return next(filter(None, mains), path)
