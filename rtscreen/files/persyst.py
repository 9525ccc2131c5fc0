"""Reads Persyst: a header (.lay) and samples (.dat). Of the patient's section, only the date."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import Annotation, annotated, pauses
from rtscreen.files.flat import FlatSamples
from rtscreen.files.ini import Ini
from rtscreen.files.parts import borrowed, data_part
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_width

_TYPES = {"0": "<i2", "7": "<i4"}
_DAY = 86400
_DRIFT = 0.1  # seconds; the clock is also noted where the recording runs on


def parts(path: Path) -> list[Path]:
    return [data_part(path, Ini(path)["fileinfo"].get("file", ""), ".dat")]


def read(path: Path) -> Contents:
    with refusing(path):
        ini, (data,) = Ini(path), parts(path)
        info = ini["fileinfo"]
        check_width(path.name, count := int(info["waveformcount"]))
        sfreq, gains = float(info["samplingrate"]), np.full(count, float(info["calibration"]))
        offset = int(info.get("headerlength") or 0)
        flat = FlatSamples(data, _TYPES[info["datatype"]], gains, offset=offset)
        labels = {int(number): label for label, number in ini.pairs("channelmap")}
        columns = tuple(Column(labels.get(i + 1, ""), "µV") for i in range(count))
        clocks = sorted((int(first), float(time)) for first, time in ini.pairs("sampletimes"))
        times = np.array([time for _, time in clocks])
        times[1:] += _DAY * np.cumsum(np.diff(times) < -_DAY / 2)  # past midnight
        joins = pauses(list(zip((at for at, _ in clocks), times.tolist(), strict=True)), sfreq)
        notes = [join for join in joins if join.duration > _DRIFT]
        notes += map(_comment, ini.lines["comments"])
        header = Header(path.name, sfreq, columns, recorded=_date(ini["patient"].get("testdate")))
        return annotated(header, flat.samples, flat, notes, flat.notices + borrowed(path, data))


def _comment(line: str) -> Annotation:
    try:
        onset, duration, _, _, text = line.split(",", 4)
        return Annotation(float(onset), float(duration), text)
    except ValueError:
        return Annotation(np.nan, 0.0, line)


def _date(text: str | None) -> str | None:
    for form in ("%m/%d/%Y", "%d-%m-%Y", "%Y.%m.%d"):
        with suppress(ValueError):
            return datetime.strptime(text or "", form).date().isoformat()
    return None
