"""Reads Neuroscan's .cnt: a header, a description of each channel, samples, and then events."""

import struct
from pathlib import Path

import numpy as np

from rtscreen.files.damage import cut_short, lost_end
from rtscreen.files.discontinuities import JOINED, Annotation, annotated
from rtscreen.files.flat import FlatSamples
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

_HEAD = struct.Struct("<370xH4xH486xi18xI4xi2x")  # skips the patient's fields
_CHANNEL = struct.Struct("<10s37xh10xf8xf")
_ACCEPT, _REJECT, _RESUMED = 13, 12, (11, 14)  # the upper half of an event's flags


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        head = file.read(_HEAD.size)
        width, sfreq, declared, events_at, block_bytes = _HEAD.unpack(head)
        check_width(path.name, width)
        channels = [_CHANNEL.unpack(file.read(_CHANNEL.size)) for _ in range(width)]
        start = file.tell()
        if not head.startswith(b"Version") or events_at <= start:
            raise ValueError("not Neuroscan's")
        size = _sample_bytes(path, start, width, declared, events_at - start)
        file.seek(events_at)
        table = file.read()
    labels, baselines, sensitivities, factors = zip(*channels, strict=True)
    gains = np.multiply(sensitivities, factors) / 204.8
    block = max(1, block_bytes // size)  # the samples of one channel that are stored together
    flat = FlatSamples(path, f"<i{size}", np.ones(width), offset=start)
    declared = (events_at - start) // (width * size) // block * block
    samples = min(declared, flat.samples // block * block)

    def values(first: int, stop: int) -> Array:
        low, high = first // block * block, -(-stop // block) * block
        rows = flat(low, high).reshape(-1, width, block).transpose(0, 2, 1).reshape(-1, width)
        return (rows[first - low : stop - low] - baselines) * gains

    notices = [cut_short(path, samples, declared)] if samples < declared else []
    kind, length, _ = struct.unpack("<Bii", table[:9].ljust(9, b"\0"))
    if len(table) < 9 + length:
        notices.append(lost_end(path))
    event = struct.Struct("<HBBi" if kind == 1 else "<HBBi11x")
    whole = min(length, max(0, len(table) - 9)) // event.size * event.size
    notes = []
    for code, key, flags, at in event.iter_unpack(table[9 : 9 + whole]):
        onset = (at if kind == 3 else (at - start) // (width * size)) / sfreq
        notes.append(Annotation(onset, 0.0, _text(code, key, flags)))
    columns = tuple(Column(label.partition(b"\0")[0].decode("latin1"), "µV") for label in labels)
    return annotated(Header(path.name, float(sfreq), columns), samples, values, notes, notices)


def _text(code: int, key: int, flags: int) -> str:
    if flags >> 4 in _RESUMED:
        return JOINED
    if flags >> 4 in (_ACCEPT, _REJECT):
        return "accept" if flags >> 4 == _ACCEPT else "reject"
    return f"keypad {flags & 15}" if flags & 15 else f"keyboard {key}" if key else str(code)


def _sample_bytes(path: Path, start: int, width: int, declared: int, data_bytes: int) -> int:
    """Return 2 or 4. The format has no field for it, and often a wrong count of samples."""
    for size in (2, 4):
        if declared * width * size == data_bytes:
            return size
    count = min(data_bytes // 4, 2000 * width)
    numbers = np.fromfile(path, "<i4", count, offset=start)
    upper = numbers[: len(numbers) // width * width].reshape(-1, width) >> 16
    # The upper half of a 32-bit sample hardly moves. In a 16-bit file it is a channel of EEG.
    return 4 if (abs(np.diff(upper, axis=0)) <= 1).mean() > 0.95 else 2
