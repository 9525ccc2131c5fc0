"""Reads ANT Neuro's .cnt through MNE."""

from pathlib import Path

import mne

from rtscreen.files.discontinuities import FILLED, JOINED, outside
from rtscreen.files.mne_raw import Opened, require
from rtscreen.files.recording import Contents

_BREAKS = {"__": JOINED, "BAD_disconnection": FILLED}


def read(path: Path) -> Contents:
    require("antio", path)
    from antio import read_cnt
    from antio.parser import read_info, read_triggers

    raw = mne.io.read_raw_ant(path, verbose="error")
    _, units, references, *_ = read_info(cnt := read_cnt(path), encoding="latin-1")
    opened = Opened(path, raw, ["µV" if u == "uv" else u for u in units], references=references)
    notes = [n._replace(text=_BREAKS.get(n.text, n.text)) for n in opened.annotations()]
    dropped = sum(not 0 <= sample <= raw.n_times for sample in read_triggers(cnt)[0])  # by MNE
    return opened.contents(notes, outside(dropped))
