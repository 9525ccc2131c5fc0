"""Reads the two unrelated formats that end in .cnt, ANT Neuro's and Neuroscan's, through MNE."""

import struct
from pathlib import Path

import mne

from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import FILLED, JOINED, Annotation
from rtscreen.files.mne_raw import Opened, require
from rtscreen.files.recording import Contents

_ANT_BREAKS = {"__": JOINED, "BAD_disconnection": FILLED}
_RESUMED = (11, 14)  # Neuroscan's codes for a discontinuity


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        ant = file.read(4) in (b"RIFF", b"RF64")
    with refusing(path):
        return _ant(path) if ant else _neuroscan(path)


def _ant(path: Path) -> Contents:
    require("antio", path)
    from antio import read_cnt
    from antio.parser import read_info

    raw = mne.io.read_raw_ant(path, verbose="error")
    _, units, references, *_ = read_info(read_cnt(path), encoding="latin-1")
    opened = Opened(path, raw, ["µV" if u == "uv" else u for u in units], references=references)
    notes = [n._replace(text=_ANT_BREAKS.get(n.text, n.text)) for n in opened.annotations()]
    return opened.contents(notes)


def _neuroscan(path: Path) -> Contents:
    raw = mne.io.read_raw_cnt(path, verbose="error")
    opened, width, sfreq = Opened(path, raw), len(raw.ch_names), raw.info["sfreq"]
    head_bytes, row_bytes = 900 + 75 * width, width * raw._raw_extras[0]["n_bytes"]
    with path.open("rb") as file:
        file.seek(886)
        file.seek(int.from_bytes(file.read(4), "little"))
        kind, size, _ = struct.unpack("<Bii", file.read(9))
        events = struct.iter_unpack("<3xBi" if kind == 1 else "<3xBi11x", file.read(size))
    firsts = [
        at if kind == 3 else (at - head_bytes) // row_bytes
        for flags, at in events
        if flags >> 4 in _RESUMED
    ]
    joins = [Annotation(first / sfreq, 0.0, JOINED) for first in firsts]
    return opened.contents(opened.annotations() + joins)
