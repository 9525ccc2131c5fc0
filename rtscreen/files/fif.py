"""Reads FIF, in one file or split into several."""

import re
from pathlib import Path
from typing import Any

import mne

from rtscreen.files.damage import cut_short, refusing
from rtscreen.files.mne_raw import Opened
from rtscreen.files.recording import Contents

_LAST = b"\xff" * 4  # in place of the next tag's position


class _OwnParts(mne.io.Raw):  # type: ignore[misc]
    """Follows a split file by its present name. MNE follows the name that it was saved under."""

    def __init__(self, path: Path) -> None:
        self.paths, self.incomplete = [path], False
        super().__init__(path, allow_maxshield="yes", verbose="error")

    def _read_raw_file(self, *args: object, **options: object) -> tuple[Any, Path | None, float]:
        read = super()._read_raw_file
        raw, stated, buffer_seconds = read(*args, **options)
        if stated is None:
            return raw, None, buffer_seconds
        own = _part(self.paths[0], len(self.paths))
        if own.is_file():
            following = read(own, "yes", False, False)[0]
            same = all(
                str(raw.info[key]) == str(following.info[key]) for key in ("meas_date", "ch_names")
            )
            if same and following.first_samp == raw.last_samp + 1:
                self.paths.append(own)
                return raw, own, buffer_seconds
        self.incomplete = True
        return raw, None, buffer_seconds


def _part(first: Path, number: int) -> Path:
    """Return the name of a later part, as BIDS or else as MNE forms it."""
    name, bids = re.subn(r"(?<=_split-)\d+", lambda n: f"{int(n[0]) + number:02}", first.name)
    return first.with_name(name if bids else re.sub(r"(?i)(?=\.fif(\.gz)?$)", f"-{number}", name))


def parts(path: Path) -> list[Path]:
    return _OwnParts(path).paths[1:]


def read(path: Path) -> Contents:
    with refusing(path):
        raw, notices = _OwnParts(path), []
        whole = int(raw.n_times) - (torn := _torn(raw))
        if raw.incomplete:
            notices.append(
                f"{path.name} was cut short: its next part, {_part(path, len(raw.paths)).name}, "
                "is missing or is of another recording."
            )
        elif not (torn or _closed(raw.paths[-1])):
            notices.append(cut_short(path, whole))
        opened = Opened(path, raw, "V", whole, reference=_reference(raw, whole))
        return opened.contents(notices=notices)


def _torn(raw: _OwnParts) -> int:
    """Return the samples in the buffers that reach past the end of the last file."""
    if (last := raw.paths[-1]).suffix.lower() == ".gz":
        return 0
    size, index = last.stat().st_size, raw._raw_extras[-1]
    for tag, first in zip(index["ent"], index["bounds"], strict=False):
        if tag is not None and tag.pos + 16 + tag.size > size:
            return int(index["bounds"][-1] - first)
    return 0


def _closed(path: Path) -> bool:
    """Tell whether a file ends in its directory, or in a tag that says that none follows."""
    if path.suffix.lower() == ".gz":  # gzip itself notices a lost end
        return True
    with path.open("rb") as file:
        directory = int.from_bytes(file.read(56)[52:], signed=True)
        end = file.seek(-4, 2)
        return 0 < directory < end or file.read() == _LAST


def _reference(raw: _OwnParts, samples: int) -> str | None:
    """FIF says that a reference was applied, but not which. An average one sums to zero."""
    averages = (p for p in raw.info["projs"] if re.match(r"Average .*reference", p["desc"]))
    if any(projection["active"] for projection in averages):
        return "average"
    if not (raw.info["custom_ref_applied"] and samples):
        return None
    good = mne.pick_types(raw.info, eeg=True)
    if len(good):
        start = raw.get_data(good, 0, min(samples, 1000), verbose="error")
        if start.mean(axis=0).std() < 1e-4 * start.std(axis=1).mean():
            return "average"
    return "custom"
