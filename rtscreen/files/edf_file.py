"""Opens an EDF or BDF file with edfio, a few data records at a time.

edfio would load a whole BDF file, so it is handed the header with just the records that are needed.
"""

import io
import re
from contextlib import suppress
from pathlib import Path

import edfio
import numpy as np

from rtscreen.errors import UserError
from rtscreen.layout.resolve import check_width

Signal = edfio.EdfSignal | edfio.BdfSignal

# edfio hides a signal labelled "EDF Annotations", which also holds each data record's start time.
ANNOTATIONS = "DF_Annotations"


class EdfFile:
    """The header's fields, and access to the data records. `signals` hold no samples."""

    def __init__(self, path: Path) -> None:
        self.path, kind = path, path.suffix[1:].upper()
        self._is_bdf = kind == "BDF"
        try:
            self._head = head = _read_head(path)
            self.declared_records = int(head[236:244])
            edf = self.load(0, 0)
            self.signals: tuple[Signal, ...] = edf.signals
            self.record_seconds = edf.data_record_duration
            self.sizes = [signal.samples_per_data_record for signal in self.signals]
            # A row for each signal: its physical minimum and maximum, then its digital ones.
            self.ranges = np.array([(*s.physical_range, *s.digital_range) for s in self.signals])
            valid = min(self.sizes) > 0 and 0 < self.record_seconds < 1e8
            if not valid or edf.bytes_in_header_record != len(head):
                raise ValueError
        except (ValueError, ArithmeticError, UnboundLocalError) as error:  # as edfio raises them
            raise UserError(
                f"{path} is damaged, or is not a valid {kind} file with signals."
            ) from error
        if head.startswith(b"\xffBIOSEMI") and not self._is_bdf:
            raise UserError(f"{path} is a BDF file. Rename it to end in .bdf.")
        if head[:3] == b"0  " and self._is_bdf and not edf.reserved.startswith(("24BIT", "BDF")):
            raise UserError(f"{path} is an EDF file. Rename it to end in .edf.")
        self.discontinuous = edf.reserved[1:5] == "DF+D"
        self.date = None
        with suppress(ValueError):
            self.date = edf.startdate.isoformat()
        # Where each signal starts within a data record, in bytes, and last the record's length.
        self._edges = (np.cumsum([0, *self.sizes]) * (3 if self._is_bdf else 2)).tolist()
        self.records = (path.stat().st_size - len(head)) // self._edges[-1]  # only whole ones

    def load(self, first: int, stop: int) -> edfio.Edf | edfio.Bdf:
        """Parse the data records from `first` up to `stop` as if they were the whole file."""
        data = b""
        if stop > first:
            with self.path.open("rb") as file:
                file.seek(len(self._head) + first * self._edges[-1])
                data = file.read(size := (stop - first) * self._edges[-1])
            if len(data) != size:
                raise UserError(f"{self.path} has changed while it was read.")
        part = b"".join((self._head[:236], b"%-8d" % (stop - first), self._head[244:], data))
        read = edfio.read_bdf if self._is_bdf else edfio.read_edf
        return read(io.BytesIO(part), header_encoding="latin1")

    def annotation_bytes(self) -> list[bytes]:
        """Return what the annotation signals hold in each data record."""
        spans = [
            self._edges[i : i + 2]
            for i, signal in enumerate(self.signals)
            if signal.label.endswith(ANNOTATIONS)
        ]
        starts = range(len(self._head), self.path.stat().st_size, self._edges[-1])[: self.records]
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
