"""Reads GDF through MNE."""

import io
import struct
from pathlib import Path

import mne
import numpy as np

from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import JOINED
from rtscreen.files.mne_raw import Opened
from rtscreen.files.recording import Contents
from rtscreen.layout.resolve import check_width

_UNITS = {1e-6: "µV", 1e-3: "mV", 1e-9: "nV"}
_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 8, 8: 8, 16: 4, 17: 8}  # by type of sample
_NEW_SEGMENT = str(0x7FFE)  # the event "start of a new segment (after a break)"


def read(path: Path) -> Contents:
    with refusing(path):
        raw, notices = _open(path)
        stored = raw._raw_extras[0]
        record_bytes = int(stored["n_samps"].sum()) * int(stored["dtype_byte"])
        records = (path.stat().st_size - int(stored["data_offset"])) // record_bytes
        units = [_UNITS.get(float(volts), "V") for volts in stored["units"]]
        opened = Opened(path, raw, units, records * int(stored["max_samp"]))
        return opened.contents(
            [
                note._replace(duration=0.0, text=JOINED) if note.text == _NEW_SEGMENT else note
                for note in opened.annotations()
            ],
            notices,
        )


def _open(path: Path) -> tuple[mne.io.BaseRaw, list[str]]:
    """MNE takes only a whole file, so one that was cut short is filled up in memory."""
    with path.open("rb") as file:
        head = file.read(256)
        records, count = struct.unpack_from("<q8xH", head, 236)
        check_width(path.name, count)
        file.seek(256 + 216 * count)
        sizes, types = np.frombuffer(file.read(8 * count), "<i4").reshape(2, count).tolist()
    start = (
        struct.unpack_from("<q", head, 184)[0]
        if head[4:8] < b"1.9"
        else 256 * head[184] + 65536 * head[185]
    )
    end = start + records * sum(n * _BYTES[kind] for n, kind in zip(sizes, types, strict=True))
    if (size := path.stat().st_size) >= end:
        return mne.io.read_raw_gdf(path, verbose="error"), []
    if end > 100 * size:
        raise ValueError("the header is not of this file")
    filled = io.BytesIO(path.read_bytes().ljust(end + 8, b"\0"))
    raw = mne.io.read_raw_gdf(filled, preload=True, verbose="error")
    return raw, [f"{path.name} has lost its end, where its markers and pauses are noted."]
