"""Reads Curry through MNE: samples (.cdt, or .dat before version 8) and the files beside them."""

from pathlib import Path

import mne

from rtscreen.files.damage import refusing
from rtscreen.files.mne_raw import Opened, require
from rtscreen.files.recording import Contents


def read(path: Path) -> Contents:
    require("curryreader", path)
    data = path.with_suffix(".dat") if path.suffix.lower() == ".dap" else path
    with refusing(path):
        raw = mne.io.read_raw_curry(data, verbose="error")
        units = [{1e-6: "µV", 1e-3: "mV"}.get(float(f"{volts:.3g}"), "V") for volts in raw._cals]
        binary = not raw._raw_extras[0]["is_ascii"]
        whole = data.stat().st_size // (4 * len(units)) if binary else None
        return Opened(path, raw, units, whole).contents()
