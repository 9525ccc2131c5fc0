"""Reads FIF, in one file or split into several."""

import io
import re
import struct
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path
from typing import Any

import mne

from rtscreen.files.damage import cut_short, refusing
from rtscreen.files.discontinuities import FILLED, outside
from rtscreen.files.mne_raw import Opened
from rtscreen.files.recording import Contents
from rtscreen.files.unpacked import unpacked

_LAST = b"\xff" * 4  # in place of the next tag's position


class _OwnParts(mne.io.Raw):  # type: ignore[misc]
    """Follows a split file by its present name. MNE follows the name that it was saved under."""

    def __init__(self, path: Path, loaded: io.BytesIO | None = None) -> None:
        self.paths, self.incomplete = [path], False
        self.noted: list[int] = []  # each part's annotations, before MNE drops those outside
        super().__init__(loaded or path, "yes", preload=bool(loaded), verbose="error")

    def _read_raw_file(self, *args: object, **options: object) -> tuple[Any, Path | None, float]:
        read = super()._read_raw_file
        raw, stated, buffer_seconds = read(*args, **options)
        self.noted.append(
            sum(text != FILLED for text in getattr(raw.annotations, "description", ()))
        )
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


def _open(path: Path) -> tuple[_OwnParts, bool]:
    """Return the recording, and whether its last file has its end."""
    with suppress(EOFError):  # gzip's
        if path.suffix != ".GZ":  # MNE would not unpack it
            raw = _OwnParts(path)
            return raw, _closed(raw.paths[-1])
    with unpacked(path).open("rb") as file:
        data, end = file.read(), 0
    while end + 16 <= len(data):  # keep the whole tags
        if (stop := end + 16 + struct.unpack_from(">I", data, end + 8)[0]) > len(data):
            break
        end = stop
    return _OwnParts(path, io.BytesIO(data[:end])), data.endswith(_LAST)


def parts(path: Path) -> list[Path]:
    return _open(path)[0].paths[1:]


def read(path: Path) -> Contents:
    with refusing(path):
        raw, closed = _open(path)
        whole, notices = _whole(raw), []
        if raw.incomplete:
            notices.append(
                f"{path.name} was cut short: its next part, {_part(path, len(raw.paths)).name}, "
                "is missing or is of another recording."
            )
        elif whole == raw.n_times and not closed:
            notices.append(cut_short(path, whole))
        opened = Opened(path, raw, "V", whole, reference=_reference(raw, whole))
        dropped = raw.noted[0] - sum(text != FILLED for text in raw.annotations.description)
        return opened.contents(notices=notices + outside(dropped))


def _whole(raw: mne.io.BaseRaw) -> int:
    """Return the samples that can be read. MNE also counts those of a buffer that was cut."""

    def torn(sample: int) -> bool:
        try:
            raw.get_data([0], sample, sample + 1, verbose="error")
        except (ValueError, RuntimeError):
            return True
        return False

    samples = int(raw.n_times)
    return bisect_left(range(samples), True, key=torn) if torn(samples - 1) else samples


def _closed(path: Path) -> bool:
    """Tell whether a file ends in its directory, or in a tag that says that none follows."""
    if path.suffix.lower() == ".gz":  # gzip itself notices a lost end
        return True
    with path.open("rb") as file:
        directory = int.from_bytes(file.read(56)[52:], signed=True)
        end = file.seek(-4, 2)
        return 0 < directory < end or file.read() == _LAST


def _reference(raw: mne.io.BaseRaw, samples: int) -> str | None:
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
