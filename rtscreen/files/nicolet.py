"""Reads Nicolet's export: samples (.data) and a header (.head)."""

import re
from pathlib import Path

import numpy as np

from rtscreen.files.damage import refusing
from rtscreen.files.flat import FlatSamples
from rtscreen.files.ini import Ini
from rtscreen.files.parts import beside, missing_part
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header


def read(path: Path) -> Contents:
    if not (head := beside(path, ".head")):
        raise missing_part(path, ".head")
    with refusing(path):
        info = Ini(head)[""]
        columns = tuple(Column(name, "µV") for name in info["elec_names"].strip("[]").split(","))
        if int(info.get("num_channels", len(columns))) != len(columns):
            raise ValueError("the labels do not match the samples")
        gains = np.full(len(columns), float(info["conversion_factor"]))
        dtype = f"<i{int(info.get('sample_bytes', 2))}"
        flat = FlatSamples(path, dtype, gains, int(info["num_samples"]))
        date = re.match(r"\d{4}-\d\d-\d\d", info.get("start_ts", ""))
        sfreq = float(info["sample_freq"])
        header = Header(path.name, sfreq, columns, recorded=date[0] if date else None)
        return Contents(header, flat.samples, flat, notices=flat.notices)
