"""Reads EEGLAB: a MATLAB file (.set), with its samples inside it or beside it (.fdt)."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pymatreader import read_mat

from rtscreen.errors import UserError
from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import Annotation, annotated
from rtscreen.files.flat import FlatSamples
from rtscreen.files.parts import borrowed, data_part
from rtscreen.files.recording import Contents
from rtscreen.files.references import referenced
from rtscreen.layout.electrodes import stated_reference
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_width
from rtscreen.values import Array

_FIELDS = ["EEG", "data", "nbchan", "pnts", "trials", "srate", "ref", "chanlocs", "event"]
_NOT_EEG = ("eog", "heog", "veog", "ecg", "ekg", "emg", "stim", "trig", "misc", "resp", "gsr")

Struct = dict[str, Any]


def _load(path: Path) -> Struct:
    variables = read_mat(path, variable_names=_FIELDS)
    return dict(variables.get("EEG", variables))


def parts(path: Path) -> list[Path]:
    data = _load(path)["data"]
    return [data_part(path, data, ".fdt")] if isinstance(data, str) else []


def read(path: Path) -> Contents:
    with refusing(path):
        return _read(path, _load(path))


def _read(path: Path, eeg: Struct) -> Contents:
    if int(eeg.get("trials", 1)) > 1:
        raise UserError(f"{path} is cut into epochs. Give the continuous recording.")
    check_width(path.name, count := int(eeg["nbchan"]))
    sfreq, gains = float(eeg["srate"]), np.ones(count)
    values: Callable[[int, int], Array]
    if isinstance(eeg["data"], str):
        part = data_part(path, eeg["data"], ".fdt")
        by_channel = part.suffix.lower() == ".dat"  # as old versions saved it
        values = flat = FlatSamples(part, "<f4", gains, int(eeg["pnts"]), by_channel=by_channel)
        samples, notices = flat.samples, flat.notices + borrowed(path, part)
    else:
        table = np.atleast_2d(eeg["data"]).T
        table = table.reshape(len(table), count)
        samples, values, notices = len(table), lambda start, stop: table[start:stop] * gains, []
    channels = _records(eeg.get("chanlocs"), "labels") or [{}] * count
    if len(channels) != count:
        raise ValueError("the labels do not match the samples")
    columns = tuple(
        Column(_text(channel.get("labels")) or f"EEG {i:03}", "µV", kind * (kind in _NOT_EEG))
        for i, channel in enumerate(channels)
        for kind in [_text(channel.get("type")).lower()]
    )
    # A channel's own field often keeps the reference from before the set was referenced anew.
    whole = eeg.get("ref") if isinstance(eeg.get("ref"), str) else None
    each = [] if stated_reference(whole) else [_text(channel.get("ref")) for channel in channels]
    header = referenced(Header(path.name, sfreq, columns), each, whole)
    notes = [
        Annotation(
            (_number(event["latency"]) - 1) / sfreq,
            float(np.nan_to_num(_number(event.get("duration")))) / sfreq,
            "boundary" if (text := _text(event.get("type"))) == "-99" else text,
        )
        for event in _records(eeg.get("event"), "latency")
    ]
    # A boundary lies half-way between two samples, and belongs to the later one.
    notes = [
        note._replace(onset=float(np.ceil(note.onset * sfreq - 0.25)) / sfreq)
        if note.text == "boundary"
        else note
        for note in notes
    ]
    return annotated(header, samples, values, notes, notices)


def _records(array: object, key: str) -> list[Struct]:
    """Return the elements of a MATLAB struct array, which is loaded as a list for each field."""
    if isinstance(array, list):
        return array
    if not isinstance(array, dict) or key not in array:
        return []
    if not isinstance(array[key], list | np.ndarray):
        return [array]
    count = len(array[key])
    fields = {
        k: v for k, v in array.items() if isinstance(v, list | np.ndarray) and len(v) == count
    }
    return [{name: field[i] for name, field in fields.items()} for i in range(count)]


def _number(value: object) -> float:
    return float(value) if isinstance(value, int | float | np.number) else np.nan


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if np.isnan(number := _number(value)) else f"{number:.15g}"
