"""Reads EGI: simple binary (.raw), and through MNE the folder that ends in .mff."""

import struct
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import FILLED, JOINED, annotated, outside
from rtscreen.files.flat import FlatSamples
from rtscreen.files.recording import BLOCK_VALUES, Contents
from rtscreen.files.triggers import restless, steps, triggers
from rtscreen.layout.header import Column, Header

_HEAD = struct.Struct(">i3h10x2h2x2hih")
_TYPES = {2: ">i2", 4: ">f4", 6: ">f8"}  # by version; the odd ones are cut into epochs


def read(path: Path) -> Contents:
    with refusing(path):
        return _mff(path) if path.is_dir() else _simple_binary(path)


def _mff(path: Path) -> Contents:
    import mne

    from rtscreen.files.mne_raw import Opened, require

    for package in ("mffpy", "defusedxml"):
        require(package, path)
    raw = mne.io.read_raw_egi(path, verbose="error")
    # A net's reference is at the vertex. Its channel holds zeros, until another is applied.
    vertex = [name for name in raw.ch_names if name in ("VREF", "Vertex Reference")]
    recorded = vertex and not raw.get_data(vertex, 0, min(raw.n_times, 256), verbose="error").any()
    opened = Opened(path, raw, reference="Cz" if recorded else None, stim_markers=False)
    stored = sum(track.read_bytes().count(b"</event>") for track in path.glob("Events*.xml"))
    kept = sum(not text.startswith("BAD_") for text in raw.annotations.description)  # by MNE
    half = 0.5 / raw.info["sfreq"]  # MNE starts a pause half a sample early
    return opened.contents(
        [
            note._replace(onset=note.onset + half) if note.text == FILLED else note
            for note in opened.annotations()
        ],
        outside(max(0, stored - kept)),
    )


def _simple_binary(path: Path) -> Contents:
    with path.open("rb") as file:
        fields = _HEAD.unpack(file.read(_HEAD.size))
        version, year, month, day, sfreq, width, bits, span, declared, kinds = fields
        if version in (3, 5, 7):
            raise UserError(f"{path} is cut into epochs. Give the continuous recording.")
        codes = [file.read(4).decode("latin1").strip() for _ in range(kinds)]
    gains = np.array([span / 2**bits if span and bits else 1.0] * width + [1.0] * kinds)
    flat = FlatSamples(path, _TYPES[version], gains, declared, _HEAD.size + 4 * kinds)
    notes, notices, size = [], flat.notices, BLOCK_VALUES // len(gains)
    spans = [(at, min(at + size, flat.samples)) for at in range(0, flat.samples, size)]
    for index, code in enumerate(codes, width):
        if (channel := steps((flat(*span)[:, index] for span in spans), sfreq)) is None:
            notices.append(restless(code))
        else:
            notes += triggers(channel, JOINED if code == "epoc" else code)
    columns = [Column(f"E{i + 1}", "µV") for i in range(width)]
    columns += [Column(code, "", "stim") for code in codes]
    recorded = None
    with suppress(ValueError):
        recorded = date(year, month, day).isoformat()
    header = Header(path.name, float(sfreq), tuple(columns), recorded=recorded)
    return annotated(header, flat.samples, flat, notes, notices)
