"""Opens recordings on disk, choosing the reader by the file's suffix."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides

SESSION_RECORDING = "raw.xdf"

# Readers are imported on first use, so a live session does not load MNE or pandas.
READERS = {
    suffix: f"rtscreen.files.{module}:read"
    for module, suffixes in {
        "edf": ".edf .bdf",
        "mne_raw": ".gdf .vhdr .set .fif .fif.gz",
        "xdf.reader": ".xdf",
        "grecorder": ".hdf5 .h5",
        "text.reader": ".csv .tsv .txt",
    }.items()
    for suffix in suffixes.split()
}
_PARTS = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}  # each with its header file


def open_recording(path: str | Path, overrides: Overrides = NO_OVERRIDES) -> Recording:
    """Open a recording, or a session's folder. `FILE.xdf#STREAM` picks one of several streams."""
    return Recording(read_contents(path), overrides)


def read_contents(path: str | Path) -> Contents:
    path = Path(path)
    stem, mark, stream = path.name.partition(".xdf#")
    if mark and not path.exists():
        from rtscreen.files.xdf import reader as xdf

        return xdf.read(_existing(path.with_name(f"{stem}.xdf")), stream)
    path = _existing(path)
    suffix = next((suffix for suffix in READERS if path.name.lower().endswith(suffix)), None)
    if suffix is None:
        raise UserError(f"{path} is not an EEG file that rtscreen reads ({', '.join(READERS)}).")
    read: Callable[[Path], Contents] = resolve_name(READERS[suffix])
    return read(path)


def _existing(path: Path) -> Path:
    if path.is_dir():
        if not (path / SESSION_RECORDING).is_file():
            raise UserError(f"{path} is a folder, but not a session's. Name a recording inside it.")
        path /= SESSION_RECORDING
    if not path.is_file():
        raise UserError(f"there is no file {path}.")
    if (header := _PARTS.get(path.suffix.lower())) and path.with_suffix(header).is_file():
        return path.with_suffix(header)
    return path
