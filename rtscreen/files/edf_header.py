"""What MNE drops from an EDF or BDF file: labels and units as written, and the records' times."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscreen.errors import UserError
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

_NOTE = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)(?:\x15[\d.]*)?\x14(.*)", re.DOTALL)


class EdfHeader(NamedTuple):
    columns: tuple[Column, ...]
    sizes: tuple[int, ...]  # samples of each column in a record
    sample_bytes: int
    records: int  # whole ones in the file
    declared_records: int
    discontinuous: bool

    @property
    def notes(self) -> list[int]:
        """The columns that hold annotations."""
        return [i for i, c in enumerate(self.columns) if c.label.endswith("DF Annotations")]


def read_header(path: Path) -> EdfHeader:
    kind = path.suffix[1:].upper()
    with path.open("rb") as file:
        fixed = file.read(256).decode("latin1").replace("\0", " ")
        try:
            count, declared = int(fixed[252:]), int(fixed[236:244])
            check_width(path.name, count)
            text = file.read(256 * max(count, 0)).decode("latin1").replace("\0", " ")

            def field(offset: int, width: int) -> list[str]:
                return [text[offset * count + width * i :][:width].strip() for i in range(count)]

            sizes = tuple(map(int, field(216, 8)))
            if min(sizes) < 1 or not 0 < float(fixed[244:252]) < 1e8:
                raise ValueError
        except ValueError as error:
            raise UserError(f"{path} is damaged, or no {kind} file with signals.") from error
    if fixed.startswith("\xffBIOSEMI") and kind != "BDF":
        raise UserError(f"{path} is a BDF file. Rename it to end in .bdf.")
    if fixed.startswith("0  ") and kind == "BDF" and not fixed[192:].startswith(("24BIT", "BDF")):
        raise UserError(f"{path} is an EDF file. Rename it to end in .edf.")
    # Without a range there is no scale, whatever the unit says.
    ranges = zip(field(104, 8), field(112, 8), field(120, 8), field(128, 8), strict=True)
    units = [
        unit if low != high and least != most else "uncalibrated"
        for unit, (low, high, least, most) in zip(field(96, 8), ranges, strict=True)
    ]
    width = 3 if kind == "BDF" else 2
    records = max(0, path.stat().st_size - 256 * (count + 1)) // (width * sum(sizes))
    columns = tuple(map(Column, field(0, 16), units))
    return EdfHeader(columns, sizes, width, records, declared, fixed[193:197] == "DF+D")


def read_notes(path: Path, header: EdfHeader) -> tuple[Array, list[Marker]]:
    """When each record starts, and the annotations; both from the file's first sample."""
    edges = np.cumsum([0, *header.sizes]) * header.sample_bytes
    starts, notes = [], []
    with path.open("rb") as file:
        for record in range(header.records):
            found = []
            for column in header.notes:
                file.seek(256 * (len(header.sizes) + 1) + record * edges[-1] + edges[column])
                lists = file.read(edges[column + 1] - edges[column]).rstrip(b"\0").split(b"\0")
                found += [match for item in lists if (match := _NOTE.match(item))]
            if not found:
                raise UserError(f"{path} is damaged: record {record + 1} does not say its time.")
            starts.append(float(found[0][1]))
            notes += [
                Marker(float(match[1]) - starts[0], text.decode(errors="replace"))
                for match in found
                for text in match[2].split(b"\x14")
                if text
            ]
    return np.array(starts) - starts[0], sorted(notes)
