"""Reads GDF 1 and 2: a header, data records as in EDF, and then a table of events."""

import struct
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from rtscreen.decoding import decode
from rtscreen.files.damage import cut_short, lost_end, refusing
from rtscreen.files.discontinuities import JOINED, Annotation, annotated
from rtscreen.files.other_rates import by_rate
from rtscreen.files.recording import Contents
from rtscreen.files.references import named_in, referenced
from rtscreen.files.triggers import TRIGGER_LABEL, restless, steps, triggers
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

_TYPES = dict(enumerate(("i1", "u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8"), 1))
_TYPES |= {16: "<f4", 17: "<f8"}
_UNITS = {4256: "V", 4274: "mV", 4275: "µV", 4276: "nV"}  # by the codes of ISO 11073
_NEW_SEGMENT = 0x7FFE  # the event "start of a new segment (after a break)"


def read(path: Path) -> Contents:
    with refusing(path):
        return _read(path)


def _read(path: Path) -> Contents:
    with path.open("rb") as file:
        head = file.read(256)
        declared, numerator, denominator, count = struct.unpack_from("<qIIH", head, 236)
        check_width(path.name, count)
        described = file.read(256 * count)
    old = (version := float(head[:8].removeprefix(b"GDF"))) < 1.9

    def field(at: int, dtype: str) -> Array:  # each field is stored for all signals in a row
        return np.frombuffer(described, dtype, count, at * count)

    def texts(at: int, length: int) -> list[str]:
        return [str(decode(t.partition(b"\0")[0])).strip() for t in field(at, f"S{length}")]

    begins = int.from_bytes(head[184:192], "little") if old else 256 * (head[184] + 256 * head[185])
    seconds = numerator / denominator if version < 2.21 else struct.unpack_from("<d", head, 244)[0]
    units = texts(96, 8 if old else 6)
    if not old:
        units = [_UNITS.get(code, u) for code, u in zip(field(102, "<u2"), units, strict=True)]
    low, high = field(104, "<f8"), field(112, "<f8")
    digital_low, digital_high = (field(at, "<i8" if old else "<f8") * 1.0 for at in (120, 128))
    calibrated = (low != high) & (digital_low != digital_high)
    gains = np.divide(high - low, digital_high - digital_low, np.ones(count), where=calibrated)
    offsets = low - digital_low * gains
    columns = [
        Column(label, unit if ok else "uncalibrated")
        for label, unit, ok in zip(texts(0, 16), units, calibrated, strict=True)
    ]
    sizes = {i: size for i, size in enumerate(field(216, "<i4").tolist()) if size}
    record = np.dtype([(str(i), _TYPES[field(220, "<i4")[i]], (sizes[i],)) for i in sizes])
    whole = max(0, path.stat().st_size - begins) // record.itemsize
    records = whole if declared < 0 else min(declared, whole)

    def load(first: int, stop: int) -> Array:
        return np.fromfile(path, record, stop - first, offset=begins + first * record.itemsize)

    def scaled(stored: Array, index: int) -> Array:
        return np.asarray(stored[str(index)].ravel() * gains[index] + offsets[index])

    kept, others = by_rate(columns, sizes, seconds, records, lambda i, *at: scaled(load(*at), i))
    size, notes, notices = sizes[kept[0]], [], []
    sfreq = round(size / seconds, 9)

    def values(start: int, stop: int) -> Array:
        with refusing(path):
            stored = load(start // size, -(-stop // size))
            block = np.stack([scaled(stored, i) for i in kept], axis=1)
            return block[start % size :][: stop - start].reshape(stop - start, len(kept))

    if records < declared:
        notices += [cut_short(path, records * size, declared * size), lost_end(path)]
    elif declared >= 0:
        table = np.fromfile(path, "u1", offset=begins + records * record.itemsize).tobytes()
        try:
            notes = _events(table, version, sfreq) if table else []
        except (ValueError, struct.error):
            notices.append(lost_end(path))
    step = max(1, 2**22 // record.itemsize)
    for i in (i for i in sizes if TRIGGER_LABEL.fullmatch(columns[i].label)):
        blocks = (scaled(load(at, min(at + step, records)), i) for at in range(0, records, step))
        if (channel := steps(blocks, sizes[i] / seconds)) is None:
            notices.append(restless(columns[i].label))
        else:
            notes += triggers(channel)
    header = Header(path.name, sfreq, tuple(columns[i] for i in kept), recorded=_date(head, old))
    transducers, filters = texts(16, 80), texts(136, 68)
    header = referenced(header, [named_in(transducers[i], filters[i]) for i in kept])
    return replace(annotated(header, records * size, values, notes, notices), other_rates=others)


def _events(table: bytes, version: float, sfreq: float) -> list[Annotation]:
    short = int.from_bytes(table[1:4], "little")
    (long,) = struct.unpack_from("<I" if version < 1.94 else "<f", table, 4)
    rate, count = (short or sfreq, long) if version < 1.94 else (long or sfreq, short)
    places = np.frombuffer(table, "<u4", count, 8).tolist()
    codes = np.frombuffer(table, "<u2", count, 8 + 4 * count).tolist()
    lengths = np.frombuffer(table, "<u4", count, 8 + 8 * count) if table[0] & 2 else [0] * count
    return [
        Annotation((place - 1) / rate, 0.0, JOINED)
        if code == _NEW_SEGMENT
        else Annotation((place - 1) / rate, int(length) / rate, str(code))
        for place, code, length in zip(places, codes, lengths, strict=True)
    ]


def _date(head: bytes, old: bool) -> str | None:
    with suppress(ValueError, OverflowError):
        if old:
            return date.fromisoformat(head[168:176].decode()).isoformat()
        return date.fromordinal(int.from_bytes(head[172:176], "little") - 366).isoformat()
    return None
