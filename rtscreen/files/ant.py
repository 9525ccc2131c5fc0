"""Reads ANT Neuro's .cnt through MNE."""

from pathlib import Path

import mne

from rtscreen.files.discontinuities import FILLED, JOINED
from rtscreen.files.mne_raw import Opened, require
from rtscreen.files.recording import Contents

_BREAKS = {"__": JOINED, "BAD_disconnection": FILLED}


def read(path: Path) -> Contents:
    require("antio", path)
    from antio import read_cnt
    from antio.parser import read_info

    raw = mne.io.read_raw_ant(path, verbose="error")
    _, units, references, *_ = read_info(read_cnt(path), encoding="latin-1")
    opened = Opened(path, raw, ["µV" if u == "uv" else u for u in units], references=references)
    notes = [n._replace(text=_BREAKS.get(n.text, n.text)) for n in opened.annotations()]
    return opened.contents(notes)
