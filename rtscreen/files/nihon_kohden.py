"""Reads Nihon Kohden: blocks of samples (.EEG), labels (.21E) and notes (.LOG)."""

import struct
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.damage import cut_short, refusing
from rtscreen.files.discontinuities import Annotation, annotated, pauses
from rtscreen.files.flat import FlatSamples
from rtscreen.files.ini import Ini
from rtscreen.files.parts import beside
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header
from rtscreen.values import Array

SIGNATURES = (b"EEG-", b"QI-", b"DAE-")
_WITHOUT = {".21E": "the labels are the maker's defaults", ".LOG": "its notes are unknown"}
_DEFAULTS = "FP1 FP2 F3 F4 C3 C4 P3 P4 O1 O2 F7 F8 T3 T4 T5 T6 FZ CZ PZ E PG1 PG2 A1 A2 T1 T2"
_DC_INPUTS = {*range(42, 74), 76, 77}
_ZERO, _RANGE_UV, _DC_RANGE_UV = 2**15, 3200, 12_002_900
_BLOCK = struct.Struct("<20x6sHI6xB")  # its start, rate, tenths of a second and channels
_FINE = 22  # a block of the log has its fractions of a second this many blocks later


class _Block(NamedTuple):
    start: datetime | None  # to the second
    sfreq: int
    codes: bytes  # of its inputs
    declared: int
    offset: int


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        if not file.read(4).startswith(SIGNATURES):
            raise UserError(
                f"{path} is not a Nihon Kohden file. If it is BrainVision's, it needs "
                f"{path.stem}.vhdr beside it."
            )
        with refusing(path):
            return _read(path, *_blocks(file))


def _read(path: Path, blocks: list[_Block], complete: bool) -> Contents:
    if len({(block.sfreq, block.codes) for block in blocks}) > 1:
        raise UserError(f"{path} changes its channels or rate part-way. Export each part as EDF.")
    sfreq, codes = blocks[0].sfreq, blocks[0].codes
    gains = np.array([_DC_RANGE_UV if code in _DC_INPUTS else _RANGE_UV for code in codes]) / _ZERO
    # Each row ends in one more value, the state of the marker keys.
    flats = [FlatSamples(path, "<u2", np.ones(len(codes) + 1), offset=b.offset) for b in blocks]
    sizes = [min(block.declared, flat.samples) for block, flat in zip(blocks, flats, strict=True)]
    *firsts, samples = accumulate(sizes, initial=0)

    def values(start: int, stop: int) -> Array:
        pieces = [
            flat(max(0, start - first), min(size, stop - first))
            for flat, first, size in zip(flats, firsts, sizes, strict=True)
            if start < first + size and first < stop
        ]
        return np.asarray((np.concatenate(pieces)[:, :-1] - _ZERO) * gains)

    notices = [
        f"{path.stem}{suffix} is missing, so {loss}."
        for suffix, loss in _WITHOUT.items()
        if not beside(path, suffix)
    ]
    if not complete or sizes[-1] < blocks[-1].declared:
        notices.append(cut_short(path, samples))
    labels, reference = dict(enumerate(_DEFAULTS.split())), None
    if setup := beside(path, ".21E"):
        ini = Ini(setup)
        named = ini.pairs("electrode") + ini.pairs("reference")
        labels |= {int(code): label for code, label in named if code.isdecimal()}
        reference = "+".join(sorted(ini["system_setup"].get("systemreference", "").split(",")))
    columns = tuple(Column(labels.get(code) or f"input {code}", "µV") for code in codes)
    day = blocks[0].start.date().isoformat() if blocks[0].start else None
    header = Header(path.name, float(sfreq), columns, recorded=day, reference=reference or None)
    clocks = [(b.start - datetime.min).total_seconds() if b.start else None for b in blocks]
    notes = pauses(list(zip(firsts, clocks, strict=True)), sfreq)
    if log := beside(path, ".LOG"):
        try:
            notes += _notes(log.read_bytes())
        except (ValueError, IndexError, struct.error):
            notices.append(f"{log.name} is damaged or cut short, so its notes are left out.")
    return annotated(header, samples, values, notes, notices)


def _blocks(file: BinaryIO) -> tuple[list[_Block], bool]:
    """Return the blocks, and whether all are there. The header lists the lists of them."""

    def listed(at: int) -> list[int]:
        file.seek(at)
        return [struct.unpack("<I16x", file.read(20))[0] for _ in range(sum(file.read(1)))]

    blocks = []
    with suppress(struct.error):
        for address in (each for control in listed(145) for each in listed(control + 17)):
            file.seek(address)
            digits, rate, tenths, width = _BLOCK.unpack(file.read(_BLOCK.size))
            (inputs,) = struct.unpack(f"{10 * width}s", file.read(10 * width))
            start, sfreq = None, rate & 0x3FFF
            with suppress(ValueError):  # in binary-coded decimal
                start = datetime.strptime(digits.hex(), "%y%m%d%H%M%S")
            blocks.append(_Block(start, sfreq, inputs[::10], tenths * sfreq // 10, file.tell()))
        return blocks, True
    return blocks, False


def _notes(log: bytes) -> list[Annotation]:
    def entries(block: int) -> list[bytes]:
        (at,) = struct.unpack_from("<I", log, 146 + 20 * block)
        count = log[at + 18] if 0 < at < len(log) or block < log[145] else 0
        return [log[at + 20 + 45 * i :][:45] for i in range(count)]

    notes = []
    for block in range(log[145]):
        coarse, fine = entries(block), entries(block + _FINE) if log[145] < _FINE else []
        for i, entry in enumerate(coarse):
            more = fine[i] if len(fine) == len(coarse) else bytes(24) + b"0"
            onset = 3600 * int(entry[20:22]) + 60 * int(entry[22:24]) + int(entry[24:26])
            text = str(decode((entry[:20] + more[:20]).replace(b"\0", b"")))
            notes.append(Annotation(onset + int(more[24:30]) / 1e6, 0.0, text))
    return notes
