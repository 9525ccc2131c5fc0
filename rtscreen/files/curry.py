"""Reads Curry: samples (.cdt, or .dat before version 8) and, through MNE, the files beside them."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import mne
import numpy as np

from rtscreen.files.damage import refusing
from rtscreen.files.flat import FlatSamples
from rtscreen.files.mne_raw import Opened, require
from rtscreen.files.parts import missing_part
from rtscreen.files.recording import Contents

_HEADERS = (".cdt.dpa", ".cdt.dpo", ".dap")
_OTHERS = (".cdt.cef", ".cdt.ceo", ".rs3", ".cef", ".ceo")
_UNITS = {1e-6: "µV", 1e-3: "mV"}


def read(path: Path) -> Contents:
    require("curryreader", path)
    data = path.with_suffix(".dat") if path.suffix.lower() == ".dap" else path
    header = next(filter(Path.is_file, map(path.with_suffix, _HEADERS)), None)
    if not header:
        raise missing_part(path, _HEADERS[0])
    with refusing(path):
        fields = dict(re.findall(r"(?m)^\s*(\w+)\s*=[ \t]*(\S*)", header.read_text("latin1")))

        def field(name: str) -> str:  # old versions write NumSamples as NUM_SAMPLES
            return str(fields.get(name) or fields.get(re.sub(r"\B(?=[A-Z])", "_", name).upper()))

        if int(field("NumTrials")) > 1:
            raise ValueError("cut into epochs")
        width, declared = int(field("NumChannels")), int(field("NumSamples"))
        by_channel = field("DataSampOrder") == "CHAN"
        if field("DataFormat") not in ("6", "FLOAT"):
            return _opened(path, mne.io.read_raw_curry(data, verbose="error")).contents()
        flat = FlatSamples(data, "<f4", np.ones(width), declared, by_channel=by_channel)
        if flat.samples < declared:
            raw = _described(data, 4 * width * declared)
        else:
            raw = mne.io.read_raw_curry(data, verbose="error")
        opened = replace(_opened(path, raw), whole=flat.samples, stim_markers=False)
        return replace(opened.contents(), values=flat)


def _opened(path: Path, raw: mne.io.BaseRaw) -> Opened:
    return Opened(path, raw, [_UNITS.get(float(f"{volts:.3g}"), "V") for volts in raw._cals])


def _described(data: Path, size: int) -> mne.io.BaseRaw:
    """Open the headers of a file that was cut short, beside zeros: MNE takes only a whole one."""
    with TemporaryDirectory() as folder:
        for part in filter(Path.is_file, map(data.with_suffix, _HEADERS + _OTHERS)):
            shutil.copyfile(part, Path(folder, part.name))
        with (zeros := Path(folder, data.name)).open("wb") as file:
            file.truncate(size)
        return mne.io.read_raw_curry(zeros, verbose="error")
