"""Reads BrainVision: a header (.vhdr), markers (.vmrk) and samples (.eeg or .dat)."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import FILLED, Annotation, annotated, pauses
from rtscreen.files.flat import FlatSamples, text_samples
from rtscreen.files.ini import Ini
from rtscreen.files.parts import borrowed, data_part, find_part
from rtscreen.files.recording import Contents
from rtscreen.files.references import referenced
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

_TYPES = {"INT_16": "i2", "UINT_16": "u2", "INT_32": "i4", "IEEE_FLOAT_32": "f4"}
_REFERENCE = re.compile(r"^Reference(?: Channel)?(?: Name)?[ \t]*[=:][ \t]*(.+)", re.I | re.M)


def parts(path: Path) -> list[Path]:
    return [part for part in _parts(path, Ini(path)) if part]


def _parts(path: Path, ini: Ini) -> tuple[Path, Path | None]:
    common = ini["common infos"]
    data = data_part(path, common["datafile"], ".eeg")
    return data, find_part(path, common.get("markerfile", ""), ".vmrk")


def read(path: Path) -> Contents:
    with refusing(path):
        return _read(path, Ini(path))


def _read(path: Path, ini: Ini) -> Contents:
    common, infos = ini["common infos"], ini["channel infos"]
    if common.get("datatype", "TIMEDOMAIN").upper() != "TIMEDOMAIN":
        raise ValueError("a spectrum")
    check_width(path.name, count := int(common["numberofchannels"]))
    sfreq = 1e6 / float(common["samplinginterval"])
    labels, references, resolutions, units = zip(
        *(_fields(infos[f"ch{i + 1}"], 4) for i in range(count)), strict=True
    )
    last = infos[f"ch{count}"]
    if ini.unended.endswith(f"={last}") and _is_cut(last, infos["ch1"]):
        raise ValueError("its header ends within the last channel's entry")
    data, marker_file = _parts(path, ini)
    samples, values, notices = _samples(data, ini, np.array([float(r or 1) for r in resolutions]))
    notices += borrowed(path, data, marker_file)
    if not marker_file and common.get("markerfile"):
        notices.append(f"{path.stem}.vmrk is missing, so markers and pauses are unknown.")
    notes, date = _markers(marker_file, sfreq, notices) if marker_file else ([], None)
    columns = tuple(Column(label, unit or "µV") for label, unit in zip(labels, units, strict=True))
    comment = _REFERENCE.search("\n".join(ini.lines["comment"]))
    header = Header(path.name, sfreq, columns, recorded=date)
    header = referenced(header, references, comment[1] if comment else None)
    return annotated(header, samples, values, notes, notices)


def _is_cut(entry: str, first: str) -> bool:
    """Whether a channel's entry stops short of the gain and unit that the first one has."""
    return entry.count(",") < first.count(",") or (
        first.endswith("V") and entry.endswith((",", ",µ", ",u", ",m", ",n", "\ufffd", "Â"))
    )


def _fields(entry: str, count: int) -> list[str]:
    return [text.strip().replace(r"\1", ",") for text in (entry + "," * count).split(",")[:count]]


def _samples(
    data: Path, ini: Ini, gains: Array
) -> tuple[int, Callable[[int, int], Array], list[str]]:
    common, binary, text = ini["common infos"], ini["binary infos"], ini["ascii infos"]
    by_channel = common.get("dataorientation", "").upper() == "VECTORIZED"
    declared = int(points) if (points := common.get("datapoints", "")).isdecimal() else None
    if common.get("dataformat", "BINARY").upper() == "BINARY":
        order = ">" if binary.get("usebigendianorder", "").upper() == "YES" else "<"
        dtype = order + _TYPES[binary.get("binaryformat", "INT_16").upper()]
        offset = int(binary.get("dataoffset") or 0)
        flat = FlatSamples(data, dtype, gains, declared, offset, by_channel)
        return flat.samples, flat, flat.notices
    skip = int(text.get("skiplines", 0)), int(text.get("skipcolumns", 0))
    return text_samples(data, gains, declared, by_channel, skip)


def _markers(path: Path, sfreq: float, notices: list[str]) -> tuple[list[Annotation], str | None]:
    """Return the annotations, and the recording's date."""
    notes, flawed = [], 0
    segments: list[tuple[int, float | None]] = []
    date = None
    ini = Ini(path, limited=False)
    entries = [entry for _, entry in ini.pairs("marker infos")]
    whole = re.fullmatch(r"[^,]*(,[^,]*){3},\d+(,\d{20})?|\[Marker Infos\]", ini.unended)
    cut = bool(ini.unended) and not whole and not ini.lines["marker user infos"]
    if cut and entries and "=" in ini.unended and ini.unended.count(",") < 4:
        entries.pop()  # its position or its length may lack digits
    if cut or "marker infos" not in ini.sections:
        notices.append(f"{path.name} seems cut short: later markers and pauses may be lost.")
    for entry in entries:
        kind, description, position, size, _, stamp = _fields(entry, 6)
        if not position.isdecimal():
            flawed += 1
            continue
        first = max(0, int(position) - 1)
        if kind == "New Segment":
            clock = None
            with suppress(ValueError):  # many programs write zeros, or nothing
                time = datetime.strptime(stamp[:20], "%Y%m%d%H%M%S%f")
                clock, date = (
                    (time - datetime(2000, 1, 1)).total_seconds(),
                    date or time.date().isoformat(),
                )
            segments.append((first, clock))
            continue
        text = f"{kind}/{description}".removeprefix("Comment/")
        points = int(size) if size.isdecimal() else 0
        lasting = points > 1 or text == FILLED  # an instant is written as one point
        notes.append(Annotation(first / sfreq, points / sfreq * lasting, text))
    if flawed:
        notices.append(f"Markers left out, for having no position: {flawed}.")
    return notes + pauses(segments, sfreq), date
