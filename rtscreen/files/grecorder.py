"""Reads g.Recorder's HDF5: samples in one data set, and their description in XML strings."""

from pathlib import Path
from xml.etree import ElementTree

import h5py

from rtscreen.errors import UserError
from rtscreen.files.discontinuities import outside
from rtscreen.files.recording import Contents
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_header_size, check_width
from rtscreen.values import Array

_DAMAGE = (OSError, LookupError, ValueError, TypeError, AttributeError, ElementTree.ParseError)


def read(path: Path) -> Contents:
    try:
        return _read(path, h5py.File(path, "r"))  # it closes when garbage-collected
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged, or is not a g.Recorder file.") from error


def _read(path: Path, file: h5py.File) -> Contents:
    def xml(name: str) -> ElementTree.Element:
        check_header_size(path.name, file[name].nbytes)
        return ElementTree.fromstring(file[name][0])

    task, device = xml("RawData/AcquisitionTaskDescription"), xml("RawData/DAQDeviceDescription")
    samples = file["RawData/Samples"]
    check_width(path.name, samples.shape[1])
    unit, sfreq = device.findtext("Unit", ""), float(task.findtext("SamplingFrequency", ""))
    columns = tuple(
        Column(channel.findtext("ChannelName", ""), unit, _type(channel))
        for channel in task.iterfind("ChannelProperties/ChannelProperties")
    )
    if samples.shape[1:] != (len(columns),) or samples.dtype.kind not in "fiu" or not sfreq:
        raise ValueError("the description does not match the samples")

    def values(start: int, stop: int) -> Array:
        try:
            return samples[start:stop]
        except OSError as error:
            raise UserError(f"{path} is damaged from sample {start} on.") from error

    markers = []
    if "AsynchronData/Time" in file:
        names = {
            kind.findtext("ID"): kind.findtext("Description") or kind.findtext("Name", "")
            for kind in xml("AsynchronData/AsynchronSignalTypes")
        }
        times, kinds = (file[f"AsynchronData/{name}"][()].ravel() for name in ("Time", "TypeID"))
        markers = sorted(
            Marker(int(time) / sfreq, names.get(str(kind), str(kind)))
            for time, kind in zip(times, kinds, strict=True)
        )
    header = Header(
        path.name,
        sfreq,
        columns,
        recorded=task.findtext("RecordingDateBegin", "")[:10] or None,
        origin=device.findtext("Name", ""),
    )
    inside = [marker for marker in markers if 0 <= marker.stamp <= len(samples) / sfreq]
    return Contents(header, len(samples), values, None, inside, outside(len(markers) - len(inside)))


def _type(channel: ElementTree.Element) -> str:
    trigger = channel.findtext("IsTriggerChannel") == "true"
    return "trigger" if trigger else channel.findtext("ChannelType", "")
