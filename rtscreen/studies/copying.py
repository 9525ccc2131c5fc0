"""Copies a recording into a study, without the name that its files or its header may bear."""

import re
import shutil
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rtscreen.events import LOG
from rtscreen.files import SESSION_RECORDING, files_read, marks_path, open_recording
from rtscreen.files.bad_marks import MARKS, lasting, store_marks
from rtscreen.files.recording import Recording
from rtscreen.files.sidecars import find_sidecars
from rtscreen.files.xdf.writer import Recorder
from rtscreen.user_dirs import make_private, new_private_file

STEM = "recording"
TRANSCRIBED = f"{STEM}.xdf"
# Formats whose files are copied. The others keep a person's details where they cannot be blanked.
_COPIED = re.compile(r"\.(edf|bdf|vhdr)$")
_OF_SESSION = re.compile(rf"{LOG}|{SESSION_RECORDING}({MARKS})?|report\.html|.*\.npy")
_EDF_PERSON, _EDF_OCCASION = slice(8, 88), slice(88, 168)


def session_folder(path: Path) -> Path | None:
    """Return the session that `path` is, or whose recording it is."""
    folder = path.parent if path.name == SESSION_RECORDING else path
    return folder if (folder / LOG).is_file() and (folder / SESSION_RECORDING).is_file() else None


def name_of_copy(path: Path) -> str:
    """Return the name that the copy's main file will have. A session's is its folder."""
    if session_folder(path):
        return ""
    return STEM + suffix if (suffix := _copied_suffix(path)) else TRANSCRIBED


def keeps_header(path: Path) -> bool:
    """Whether the copy needs the original's overrides. A transcribed one has them built in."""
    return bool(session_folder(path) or _copied_suffix(path))


def copy_recording(path: Path, recording: Recording, folder: Path) -> None:
    make_private(folder)
    if session := session_folder(path):
        _copy_session(session, folder)
    elif _copied_suffix(path):
        _copy_parts(path, folder / name_of_copy(path))
    else:
        _transcribe(recording, folder / TRANSCRIBED)


def _copied_suffix(path: Path) -> str | None:
    if not path.is_file() or any(find_sidecars(path)):
        return None
    match = _COPIED.search(files_read(path)[0].name.lower())
    return match[0] if match else None


def _copy(source: Path, copy: Path) -> None:
    new_private_file(copy)
    shutil.copyfile(source, copy)


def _copy_session(session: Path, folder: Path) -> None:
    """Copy every file. Those that rtscreen did not name are numbered instead."""
    log = (session / LOG).read_bytes()
    for number, file in enumerate(sorted(filter(Path.is_file, session.rglob("*"))), 1):
        calibrated = file.suffix == ".rtmodel" and msgspec.json.encode(file.name) in log
        own = file.parent == session and (calibrated or _OF_SESSION.fullmatch(file.name))
        suffix = file.suffix if len(file.suffix) <= len(".rtmodel") else ""
        _copy(file, folder / (file.name if own else f"other-{number}{suffix}"))


def _copy_parts(path: Path, copy: Path) -> None:
    (main, *parts), marks = files_read(path), marks_path(path)
    _copy(main, copy)
    names = {}
    for part in parts:
        name = copy.name + MARKS if part == marks else STEM + part.suffix.lower()
        names["MarkerFile" if part.suffix.lower() == ".vmrk" else "DataFile" * (part != marks)] = (
            name
        )
        _copy(part, copy.with_name(name))
    if copy.suffix in (".edf", ".bdf"):
        _blank_edf(copy)
    elif copy.suffix == ".vhdr":
        for header in filter(Path.exists, (copy, copy.with_suffix(".vmrk"))):
            text = header.read_bytes()
            for key in ("DataFile", "MarkerFile"):
                line = f"{key}={names.get(key, '')}".encode()
                text = re.sub(rb"(?im)^[ \t]*%b[ \t]*=[^\r\n]*" % key.encode(), line, text)
            header.write_bytes(text)


def _blank_edf(copy: Path) -> None:
    """Blank the person's field, and the codes of the admission and the technician."""
    with copy.open("r+b") as file:
        head = bytearray(file.read(_EDF_OCCASION.stop))
        words = bytes(head[_EDF_OCCASION]).split()
        kept = [*words[:2], b"X", b"X", *words[4:]] if words[:1] == [b"Startdate"] else [b"X"]
        head[_EDF_PERSON] = b"X X X X".ljust(80)
        head[_EDF_OCCASION] = b" ".join(kept).ljust(80)[:80]
        file.seek(0)
        file.write(head)


def _transcribe(recording: Recording, path: Path) -> None:
    """Write every column's samples, the markers and the marks as XDF."""
    contents = recording.contents
    header = replace(recording.header, name=STEM, sender=None)
    with closing(Recorder(path, header, recording.layout)) as recorder:
        for chunk in recording.chunks():
            recorder.write(chunk)
        for marker in contents.markers:
            text = lasting(marker.text, contents.durations.get(marker, 0.0))
            recorder.mark(marker._replace(text=text))
    if contents.bad_spans:
        store_marks(open_recording(path), marks_path(path), contents.bad_spans)
