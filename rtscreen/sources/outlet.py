"""A source's samples, published on LSL in microvolts."""

from __future__ import annotations

import time
from xml.etree.ElementTree import Element

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Column, Electrode, Header, Layout
from rtscreen.layout.stream_xml import describe
from rtscreen.layout.units import COUNTS
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.markers import COMPANION, END
from rtscreen.sources.network import configure, open_outlet
from rtscreen.sources.source_ids import own_id

BUFFER_SECONDS = 3600  # for a consumer that lags behind a fast replay
LINGER = 2.0  # liblsl drops what it has not sent when an outlet closes


class Outlet:
    """It sends the EEG with the counter and flags that show gaps, and markers alongside."""

    def __init__(self, name: str, header: Header, layout: Layout, *, lasting: bool = False) -> None:
        """If `lasting`, its id comes from the headset's serial number, and survives a restart."""
        if not name or not name.isprintable():
            raise UserError(f"--name must be printable text, not {name!r}.")
        configure()
        self._columns = layout.columns
        self._uv_per_unit = np.ones(len(self._columns))
        self._uv_per_unit[: len(layout.eeg)] = [electrode.microvolts for electrode in layout.eeg]
        unit = "microvolts" if layout.calibrated else COUNTS
        columns = [Column(electrode.name, unit, "EEG") for electrode in layout.eeg]
        columns += [
            Column(header.columns[column].label or f"#{column}", "none", "misc")
            for column in self._columns[len(columns) :]
        ]
        serial = header.serial if lasting else None
        identity = own_id(serial)
        info = pylsl.StreamInfo(name, "EEG", len(columns), layout.sfreq, "double64", identity)
        published = Header(name, layout.sfreq, tuple(columns), serial=serial)
        _copy(describe(published, _published(layout)), info.desc())
        markers = pylsl.StreamInfo(
            name + COMPANION, "Markers", 1, 0, "string", identity + COMPANION
        )
        self._markers = open_outlet(markers)
        seconds = max(60, min(BUFFER_SECONDS, int(2**20 / layout.sfreq)))
        self._samples = open_outlet(info, seconds)
        self._shift: float | None = None
        self._stamp = 0.0

    def wait_for_consumer(self, timeout: float) -> bool:
        return self._samples.wait_for_consumers(timeout)

    def push(self, chunk: Chunk) -> None:
        if self._shift is None:  # onto LSL's clock, keeping the spacing
            self._shift = pylsl.local_clock() - chunk.stamps[-1]
        stamps = (chunk.stamps + self._shift).tolist()
        self._samples.push_chunk(chunk.samples[:, self._columns] * self._uv_per_unit, stamps)
        self._stamp = stamps[-1]

    def mark(self, marker: Marker) -> None:
        stamp = 0.0 if self._shift is None else marker.stamp + self._shift
        self._markers.push_sample([marker.text], stamp)

    def close(self, *, ended: bool) -> None:
        """With `ended`, consumers learn that nothing more will come."""
        if ended:
            self._markers.push_sample([END], self._stamp)
            deadline = time.monotonic() + LINGER
            # Our own consumers hang up once they have everything, however long that takes.
            while self._samples.have_consumers() and (
                time.monotonic() < deadline + 30 * self._markers.have_consumers()
            ):
                time.sleep(0.05)
        del self._samples, self._markers


def _published(layout: Layout) -> Layout:
    positions = {column: position for position, column in enumerate(layout.columns)}

    def moved(column: int | None) -> int | None:
        return None if column is None else positions[column]

    counter, validity = layout.counter, layout.validity
    return replace(
        layout,
        eeg=tuple(
            Electrode(e.name, positions[e.column], 1.0, moved(e.contact)) for e in layout.eeg
        ),
        counter=counter and replace(counter, column=positions[counter.column]),
        validity=validity and replace(validity, column=positions[validity.column]),
        battery=moved(layout.battery),
    )


def _copy(source: Element, target: pylsl.info.XMLElement) -> None:
    for child in source:
        if len(child):
            _copy(child, target.append_child(child.tag))
        else:
            target.append_child_value(child.tag, child.text or "")
