"""Reads g.Recorder's HDF5: samples in one data set, and their description in XML strings."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py

from rtscreen.errors import UserError
from rtscreen.files.damage import cut_short, lost_end
from rtscreen.files.discontinuities import outside
from rtscreen.files.recording import Contents
from rtscreen.files.references import referenced
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_header_size, check_width
from rtscreen.values import Array

_DAMAGE = (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError, SyntaxError)


class _Endless(io.FileIO):
    """A file that goes on in zeros, as HDF5 opens none that is shorter than it declares."""

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return super().seek(2**40) if whence == io.SEEK_END else super().seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        view = memoryview(buffer).cast("B")
        view[:] = (self.read(len(view)) or b"").ljust(len(view), b"\0")
        return len(view)

    def __del__(self) -> None:
        self.close()


def read(path: Path) -> Contents:
    try:
        try:
            file, cut = h5py.File(path, "r"), False  # it closes when garbage-collected
        except OSError:
            file, cut = h5py.File(_Endless(path), "r"), True
        return _read(path, file, cut)
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged or cut short, or is not a g.Recorder file.") from error


def _read(path: Path, file: h5py.File, cut: bool) -> Contents:
    def xml(name: str) -> ElementTree.Element:
        check_header_size(path.name, file[name].nbytes)
        return ElementTree.fromstring(file[name][0])

    task, device = xml("RawData/AcquisitionTaskDescription"), xml("RawData/DAQDeviceDescription")
    samples = file["RawData/Samples"]
    check_width(path.name, samples.shape[1])
    unit, sfreq = device.findtext("Unit", ""), float(task.findtext("SamplingFrequency", ""))
    channels = task.findall("ChannelProperties/ChannelProperties")
    columns = tuple(Column(c.findtext("ChannelName", ""), unit, _type(c)) for c in channels)
    if samples.shape[1:] != (len(columns),) or samples.dtype.kind not in "fiu" or not sfreq:
        raise ValueError("the description does not match the samples")

    def values(start: int, stop: int) -> Array:
        try:
            return samples[start:stop]
        except OSError as error:
            raise UserError(f"{path} is damaged from sample {start} on.") from error

    count = _whole(samples, path.stat().st_size) if cut else len(samples)
    markers, notices = [], [cut_short(path, count, len(samples))] * (count < len(samples))
    try:
        if "AsynchronData/Time" in file:
            names = {
                kind.findtext("ID"): kind.findtext("Description") or kind.findtext("Name", "")
                for kind in xml("AsynchronData/AsynchronSignalTypes")
            }
            tables = [file[f"AsynchronData/{name}"] for name in ("Time", "TypeID")]
            if cut and any(_whole(table, path.stat().st_size) < len(table) for table in tables):
                raise ValueError("the markers are cut short")
            markers = sorted(
                Marker(int(time) / sfreq, names.get(str(kind), str(kind)))
                for time, kind in zip(*(table[()].ravel() for table in tables), strict=True)
            )
    except _DAMAGE:
        notices.append(lost_end(path))
    header = Header(
        path.name,
        sfreq,
        columns,
        recorded=task.findtext("RecordingDateBegin", "")[:10] or None,
        origin=device.findtext("Name", ""),
    )
    inside = [marker for marker in markers if 0 <= marker.stamp <= count / sfreq]
    notices += outside(len(markers) - len(inside))
    return Contents(referenced(header, _references(channels)), count, values, None, inside, notices)


def _whole(table: h5py.Dataset, size: int) -> int:
    """Return the leading rows that lie within the file's first `size` bytes."""
    if not table.chunks:
        rows = (size - (table.id.get_offset() or 0)) * len(table) // max(1, table.nbytes)
        return int(min(len(table), max(0, rows)))
    first = 0
    with suppress(*_DAMAGE):  # the index of the chunks may be lost too
        for chunk in table.iter_chunks():
            corner = tuple(edge.start for edge in chunk)
            first, stored = corner[0], table.id.get_chunk_info_by_coord(corner)
            if stored.byte_offset + stored.size > size:
                return first
        return len(table)
    return first


def _references(channels: list[ElementTree.Element]) -> list[str]:
    """Return, for each channel, the input that g.Recorder subtracted from it, if any."""

    def place(channel: ElementTree.Element, field: str) -> tuple[str | None, str | None]:
        return channel.findtext("DeviceNumber"), channel.findtext(f"{field}ChannelNumber")

    names = {place(c, "Physical"): c.findtext("ChannelName") for c in channels}
    return [
        names.get(other) or f"input {other[1]}" if c.findtext("IsBipolar") == "true" else ""
        for c in channels
        for other in [place(c, "BipolarPhysical")]
    ]


def _type(channel: ElementTree.Element) -> str:
    trigger = channel.findtext("IsTriggerChannel") == "true"
    return "trigger" if trigger else channel.findtext("ChannelType", "")
