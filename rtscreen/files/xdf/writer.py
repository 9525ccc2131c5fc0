"""Writes the raw signal as XDF, so that a crash costs no more than the chunk being written."""

import os
import struct
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from rtscreen.escaping import printable
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Header, Layout
from rtscreen.layout.stream_xml import describe

FILE_HEADER, STREAM_HEADER, SAMPLES, CLOCK_OFFSET, STREAM_FOOTER = 1, 2, 3, 4, 6
SIGNAL, MARKERS = 1, 2  # stream ids
_FORMATS = {"f4": "float32", "i1": "int8", "i2": "int16", "i4": "int32"}  # the rest as double64


def _xml(*children: Element, **fields: object) -> bytes:
    info = Element("info")
    for name, value in fields.items():
        SubElement(info, name).text = printable(str(value))
    info.extend(children)
    return tostring(info, "utf-8", xml_declaration=True)


class Recorder:
    """Writes one recording, unbuffered. The file is created with the first samples."""

    def __init__(self, path: Path, header: Header, layout: Layout) -> None:
        self._path, self._header, self._layout = path, header, layout
        self._file: int | None = None
        self._row = np.dtype([])
        self._early: list[Marker] = []
        self._spans: dict[int, tuple[float, float, int]] = {}  # first stamp, last stamp, count

    def write(self, chunk: Chunk) -> None:
        if self._file is None:
            self._begin(chunk)
        rows = np.empty(len(chunk.stamps), self._row)
        rows["width"], rows["stamp"], rows["values"] = 8, chunk.stamps, chunk.samples
        self._samples(SIGNAL, chunk.stamps[0], chunk.stamps[-1], len(rows), rows.tobytes())

    def mark(self, marker: Marker) -> None:
        if self._file is None:
            self._early.append(marker)
            return
        text = marker.text.encode(errors="replace")
        row = struct.pack("<BdBI", 8, marker.stamp, 4, len(text)) + text
        self._samples(MARKERS, marker.stamp, marker.stamp, 1, row)

    def sync(self) -> None:
        """Flush to the disk, against a power cut. It is slow: keep it off the acquiring thread."""
        if self._file is not None:
            os.fsync(self._file)

    def close(self) -> None:
        if self._file is None:
            return
        try:
            for stream, (first, last, count) in self._spans.items():
                footer = _xml(first_timestamp=first, last_timestamp=last, sample_count=count)
                self._chunk(STREAM_FOOTER, struct.pack("<I", stream) + footer)
            self.sync()
        finally:
            os.close(self._file)
            self._file = None

    def _begin(self, chunk: Chunk) -> None:
        code = chunk.samples.dtype.str[1:]
        width = len(self._header.columns)
        values = ("values", f"<{code}" if code in _FORMATS else "<f8", (width,))
        self._row = np.dtype([("width", "u1"), ("stamp", "<f8"), values])
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        self._file = os.open(self._path, flags, 0o600)
        self._append(b"XDF:")
        self._chunk(FILE_HEADER, _xml(version="1.0"))
        signal = _xml(
            describe(self._header, self._layout),
            name=self._header.name,
            type="EEG",
            channel_count=width,
            nominal_srate=self._layout.sfreq,
            channel_format=_FORMATS.get(code, "double64"),
            source_id=self._header.sender or "",
        )
        markers = _xml(
            name="markers",
            type="Markers",
            channel_count=1,
            nominal_srate=0,
            channel_format="string",
        )
        for stream, xml in ((SIGNAL, signal), (MARKERS, markers)):
            self._chunk(STREAM_HEADER, struct.pack("<I", stream) + xml)
            self._chunk(CLOCK_OFFSET, struct.pack("<Idd", stream, chunk.stamps[0], 0.0))
        for marker in self._early:
            self.mark(marker)

    def _samples(self, stream: int, first: float, last: float, count: int, rows: bytes) -> None:
        self._chunk(SAMPLES, struct.pack("<IBI", stream, 4, count) + rows)
        first, _, before = self._spans.get(stream, (first, last, 0))
        self._spans[stream] = (first, last, before + count)

    def _chunk(self, tag: int, content: bytes) -> None:
        self._append(struct.pack("<BIH", 4, len(content) + 2, tag) + content)

    def _append(self, data: bytes) -> None:
        assert self._file is not None
        while data:
            data = data[os.write(self._file, data) :]
