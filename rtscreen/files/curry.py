"""Reads Curry: samples (.cdt, or .dat before version 8), and their header and events in text."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.damage import lost_end, refusing
from rtscreen.files.discontinuities import Annotation, annotated
from rtscreen.files.flat import FlatSamples, text_samples
from rtscreen.files.parts import beside, missing_part
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_header_size, check_width
from rtscreen.values import Array

_COMPRESSED = "{2912E8D8-F5C8-4E25-A8E7-A1385967DA09}"
_GROUP = re.compile(r"^DEVICE_PARAMETERS(\w*) START\b(.*?)^DEVICE_PARAMETERS\1 END", re.M | re.S)
_REFERENCE = re.compile(r"EEG group \d+: \d+ channels, reference: <?([\w +-]+)")


def read(path: Path) -> Contents:
    with refusing(path):
        return _read(path)


def _read(path: Path) -> Contents:
    old = path.suffix.lower() == ".dap"
    data = beside(path, ".dat") if old else path
    head = path if old else _part(path, "dpa") or _part(path, "dpo")
    if not (data and head):
        raise missing_part(path, ".dat" if old else ".cdt.dpa")
    check_header_size(head.name, head.stat().st_size)
    text = _text(head) + _text(beside(path, ".rs3") if old else None)
    if int(_field(text, "NumTrials")) > 1:
        raise UserError(f"{path} is cut into epochs. Give the continuous recording.")
    if _field(text, "DataGuid") == _COMPRESSED:
        raise UserError(f"{path} is compressed. In Curry, save it in the raw float format.")
    check_width(path.name, width := int(_field(text, "NumChannels")))
    if len(columns := _columns(text)) != width:
        raise ValueError("the labels do not match the samples")
    sfreq = float(_field(text, "SampleFreqHz") or 0) or 1e6 / float(_field(text, "SampleTimeUsec"))
    declared = max(0, int(_field(text, "NumSamples"))) or None
    by_channel = _field(text, "DataSampOrder") in ("CHAN", "1")
    values: Callable[[int, int], Array]
    if _field(text, "DataFormat") in ("ASCII", "1"):
        samples, values, notices = text_samples(data, np.ones(width), declared, by_channel)
    else:
        order = "<" if _field(text, "DataByteOrder") in ("INTEL", "") else ">"
        values = flat = FlatSamples(data, f"{order}f4", np.ones(width), declared, 0, by_channel)
        samples, notices = flat.samples, flat.notices
    recorded = None
    with suppress(ValueError):
        day = date(*(int(_field(text, f"Start{unit}")) for unit in ("Year", "Month", "Day")))
        recorded = day.isoformat()
    reference = [None, *_REFERENCE.findall(text)][-1]  # the last in the file's history
    header = Header(path.name, sfreq, columns, recorded=recorded, reference=reference)
    events = _text(table := _part(path, "cef") or _part(path, "ceo"))
    if table and events.count(" START_LIST") > events.count(" END_LIST"):
        notices.append(lost_end(table))
    notes = _events(events, sfreq)
    return annotated(header, samples, values, notes, notices)


def _part(path: Path, ending: str) -> Path | None:
    if path.suffix.lower() == ".dap":
        return beside(path, f".{ending}")
    return beside(path.with_name(f"{path.name}.{ending}"), f".{ending}")


def _text(file: Path | None) -> str:
    return "\n".join([*str(decode(file.read_bytes())).splitlines(), ""]) if file else ""


def _field(text: str, name: str) -> str:
    """Old versions write NumSamples as NUM_SAMPLES."""
    spellings = re.sub(r"\B(?=[A-Z])", "_?", name)
    found = re.search(rf"^[ \t]*{spellings}[ \t]*=[ \t]*(\S*)", text, re.M | re.I)
    return found[1] if found else ""


def _list(text: str, name: str) -> list[str]:
    found = re.search(rf"^{name} START_LIST[^\n]*\n(.*?)^{name} END_LIST", text, re.M | re.S)
    return [line.strip() for line in found[1].splitlines()] if found else []


def _columns(text: str) -> tuple[Column, ...]:
    """Channels are listed in groups. One that is not stored, such as the reference, has place 0."""
    columns: list[Column] = []
    places: list[int] = []
    for group, fields in _GROUP.findall(text):
        kind = "mag" if "MAG" in group else "misc" if "OTHER" in group else ""
        unit = _field(fields, "DataUnit")
        columns += [Column(label, unit, kind) for label in _list(text, f"LABELS{group}")]
        places += map(int, _list(text, f"CHAN_IN_FILE{group}"))
    if not places:
        return tuple(columns)
    by_place = dict(zip(places, columns, strict=True))
    return tuple(by_place[place] for place in sorted(by_place) if place > 0)


def _events(text: str, sfreq: float) -> list[Annotation]:
    """A row gives an event's sample first, its code third, and its span fifth and sixth."""
    remarks = dict(enumerate(_list(text, "REMARK_LIST")))
    return [
        Annotation(int(at) / sfreq, (int(stop) - int(start)) / sfreq, remarks.get(i) or code)
        for i, (at, _, code, _, start, stop, *_) in enumerate(
            map(str.split, _list(text, "NUMBER_LIST"))
        )
    ]
