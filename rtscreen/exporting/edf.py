"""Writes EDF+ and BDF+ through edfio. The header names no person and no date."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from rtscreen.errors import UserError
from rtscreen.escaping import printable
from rtscreen.exporting.annotations import as_text
from rtscreen.exporting.continuous import Track, new_file

COARSEST = 0.5  # µV per digital step; a coarser step would exceed an amplifier's own noise
_TYPES: dict[str, Any] = {"edf": (edfio.Edf, edfio.EdfSignal), "bdf": (edfio.Bdf, edfio.BdfSignal)}


def write_edf(track: Track, path: Path, kind: str | None, tell: Callable[[str], object]) -> Path:
    rate = Fraction(track.layout.sfreq).limit_denominator(100)  # samples per record / seconds
    signal, notes = track.filled(rate.numerator)
    if np.abs(signal).max() >= 1e7:
        raise UserError("the signal is too large for EDF's header. Check --unit, or use CSV.")
    step = float(np.ptp(signal, axis=1).max()) / 2**16
    if step > COARSEST and kind == "edf":
        tell(f"EDF rounds this signal to {step:.2g} {track.unit}; --format bdf would not.")
    kind = kind or ("bdf" if step > COARSEST else "edf")
    file_type, signal_type = _TYPES[kind]
    signals = [
        signal_type(
            row,
            float(rate),
            label=printable(name).encode("ascii", "replace").decode()[:16],
            physical_dimension=track.unit,
            physical_range=(np.floor(row.min()), np.floor(row.max()) + 1),
        )
        for name, row in zip(track.layout.names, signal, strict=True)
    ]
    annotations = [
        edfio.EdfAnnotation(round(onset, 6), round(duration, 6) or None, printable(text))
        for onset, duration, text, _ in as_text(notes, track.bad_electrodes)
    ]
    path = path if path.suffix.lower() == f".{kind}" else path.with_suffix(f".{kind}")
    edf = file_type(signals, annotations=annotations, data_record_duration=rate.denominator)
    with new_file(path) as file:
        edf.write(file)
    return path
