"""An EDF or BDF file: its header, parsed by edfio, and its data records, read as needed."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import edfio
import numpy as np

from rtscreen.errors import UserError
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

# edfio hides a signal labelled "EDF Annotations", which also holds each data record's start time.
ANNOTATIONS = "DF_Annotations"


class EdfFile:
    """The header's fields, and access to the data records. `signals` hold no samples."""

    def __init__(self, path: Path) -> None:
        self.path, kind = path, path.suffix[1:].upper()
        self._width = 3 if kind == "BDF" else 2  # bytes in a sample
        try:
            head = _read_head(path)
            self._head_bytes, count = len(head), head[236:244].strip()
            self.declared_records = int(count) if count.isdigit() else -1  # -1: never written
            no_records = head[:236] + b"0".ljust(8) + head[244:]  # BDF has the same header
            edf = edfio.read_edf(io.BytesIO(no_records), header_encoding="latin1")
            self.signals = edf.signals
            self.record_seconds = edf.data_record_duration
            self.sizes = [signal.samples_per_data_record for signal in self.signals]
            # A row for each signal: its physical minimum and maximum, then its digital ones.
            self.ranges = np.array([(*s.physical_range, *s.digital_range) for s in self.signals])
            valid = min(self.sizes) > 0 and 0 < self.record_seconds < 1e8
            if not valid or edf.bytes_in_header_record != len(head):
                raise ValueError
        except (ValueError, IndexError, ArithmeticError, UnboundLocalError) as error:  # edfio's
            raise UserError(
                f"{path} is damaged, or is not a valid {kind} file with signals."
            ) from error
        if head.startswith(b"\xffBIOSEMI") and kind != "BDF":
            raise UserError(f"{path} is a BDF file. Rename it to end in .bdf.")
        if head[:3] == b"0  " and kind == "BDF" and not edf.reserved.startswith(("24BIT", "BDF")):
            raise UserError(f"{path} is an EDF file. Rename it to end in .edf.")
        self.discontinuous = edf.reserved[1:5] == "DF+D"
        self.biosemi = head.startswith(b"\xffBIOSEMI")
        self.date = None
        with suppress(ValueError):
            self.date = edf.startdate.isoformat()
        # Where each signal starts within a data record, in bytes, and last the record's length.
        self._edges = (np.cumsum([0, *self.sizes]) * self._width).tolist()
        self.records, self.spare_bytes = divmod(path.stat().st_size - len(head), self._edges[-1])

    def digital(self, first: int, stop: int) -> Array:
        """Return the stored integers of the data records `first` to `stop`, a row for each.

        edfio would load a whole BDF file, and decodes one at half this speed.
        """
        spare, length = 4 - self._width, self._edges[-1]
        with self.path.open("rb") as file:
            file.seek(self._head_bytes + first * length - spare)
            data = file.read(size := spare + (stop - first) * length)
        if len(data) != size:
            raise UserError(f"{self.path} has changed while it was read.")
        # Each sample is the top of a 32-bit integer, whose spare bytes are shifted away.
        shape, strides = (stop - first, sum(self.sizes)), (length, self._width)
        return np.ndarray(shape, "<i4", data, strides=strides) >> 8 * spare

    def signal_blocks(self, index: int) -> Iterator[Array]:
        """Yield one signal's stored integers, without reading the other signals'."""
        (low, high), spare = self._edges[index : index + 2], 4 - self._width
        starts = range(self._head_bytes, self.path.stat().st_size, self._edges[-1])[: self.records]
        step = max(1, 2**17 // self.sizes[index])
        with self.path.open("rb", buffering=0) as file:
            for first in range(0, self.records, step):
                group = starts[first : first + step]
                pieces = (file.read(at + high - file.seek(at + low)) for at in group)
                data = bytes(spare) + b"".join(pieces)
                count = (len(data) - spare) // self._width
                yield np.ndarray(count, "<i4", data, strides=self._width) >> 8 * spare

    def annotation_bytes(self) -> list[bytes]:
        """Return what the annotation signals hold in each data record."""
        spans = [
            self._edges[i : i + 2]
            for i, signal in enumerate(self.signals)
            if signal.label.endswith(ANNOTATIONS)
        ]
        starts = range(self._head_bytes, self.path.stat().st_size, self._edges[-1])[: self.records]
        with self.path.open("rb", buffering=0) as file:
            return [
                b"\0".join(file.read(at + b - file.seek(at + a)).rstrip(b"\0") for a, b in spans)
                for at in starts
            ]


def _read_head(path: Path) -> bytes:
    """Read the header, and mend the departures from the standard that edfio would refuse."""
    with path.open("rb") as file:
        fixed = file.read(256).replace(b"\0", b" ")
        check_width(path.name, count := int(fixed[252:]))
        fields = bytearray(file.read(256 * max(count, 0)).replace(b"\0", b" "))
    for at in range(104 * count, 136 * count, 8):  # ranges such as "-3276,8" and "32767.0"
        number = fields[at : at + 8].replace(b",", b".").strip()
        fields[at : at + 8] = re.sub(rb"(?<=\d)\.0*$", b"", number).ljust(8)
    anonymous = fixed[:8].ljust(168) + fixed[168:]  # without the patient's and recording's fields
    return anonymous + fields.replace(b"DF Annotations", ANNOTATIONS.encode())
