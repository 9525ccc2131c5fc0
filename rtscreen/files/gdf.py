"""Reads GDF through MNE."""

from pathlib import Path

import mne

from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import JOINED
from rtscreen.files.mne_raw import Opened
from rtscreen.files.recording import Contents

_UNITS = {1e-6: "µV", 1e-3: "mV", 1e-9: "nV"}
_NEW_SEGMENT = str(0x7FFE)  # the event "start of a new segment (after a break)"


def read(path: Path) -> Contents:
    with refusing(path):
        raw = mne.io.read_raw_gdf(path, verbose="error")
        stored = raw._raw_extras[0]
        record_bytes = int(stored["n_samps"].sum()) * int(stored["dtype_byte"])
        records = (path.stat().st_size - int(stored["data_offset"])) // record_bytes
        units = [_UNITS.get(float(volts), "V") for volts in stored["units"]]
        opened = Opened(path, raw, units, records * int(stored["max_samp"]))
        return opened.contents(
            [
                note._replace(duration=0.0, text=JOINED) if note.text == _NEW_SEGMENT else note
                for note in opened.annotations()
            ]
        )
