"""Reads XDF through pyxdf: its EEG stream, and every stream of markers."""

import io
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents
from rtscreen.files.unpacked import InMemory, Readable, unpacked
from rtscreen.files.xdf.clocks import STEP_BACK, MarkerStream, with_markers
from rtscreen.files.xdf.index import Stream, index
from rtscreen.files.xdf.rows import stamped_rows
from rtscreen.layout.chunk import Marker
from rtscreen.layout.electrodes import read_labels
from rtscreen.layout.header import Header
from rtscreen.layout.profiles import UNKNOWN, recognise
from rtscreen.layout.resolve import MIN_SFREQ, eeg_columns
from rtscreen.layout.stream_xml import read_header
from rtscreen.values import Array

SAME_CLOCK = 0.005  # seconds by which the clock offsets of one computer differ at most
_MARKER_TYPE = re.compile("marker|event|trig|stim", re.IGNORECASE)

logging.getLogger("pyxdf").addHandler(logging.NullHandler())  # what it skips becomes a notice


def read(file: Path, wanted: str | None = None) -> Contents:
    return with_markers(*_read(unpacked(file), wanted))


def _read(path: Readable, wanted: str | None) -> tuple[Contents, list[MarkerStream]]:
    trailing, streams = index(path)
    headers, refusal, notices = {}, None, []
    for number, stream in streams.items():
        try:
            header = read_header(stream.xml.decode(errors="replace"))
        except UserError as error:  # such as a video's stream, beside the EEG
            refusal = error
            notices.append(f"Stream {number} is left out: its description cannot be read.")
            continue
        if 0 < stream.samples * len(header.columns) < stream.size:
            headers[number] = header
    marker_ids = [n for n, header in headers.items() if _is_markers(header, streams[n])]
    signals = {n: header for n, header in headers.items() if n not in marker_ids}
    if refusal and not signals:
        raise refusal
    chosen = _choose(path, signals, wanted)
    # Stamps stay raw, unless clocks differ or were reset. pyxdf's dejitter would erase gaps.
    offsets = [offset for number in (chosen, *marker_ids) for offset in streams[number].offsets]
    synchronise = max(offsets, default=0) - min(offsets, default=0) > SAME_CLOCK
    header, stream = replace(headers[chosen], name=path.name), streams[chosen]
    stepped = not synchronise and _steps_back(stream, header)
    marks = []
    for number in marker_ids:
        lost = streams[number].samples
        with suppress(UserError):
            marks.append(_markers(path, streams[number], stream, stepped, synchronise))
            lost -= len(marks[-1].markers)
        if lost > 0:
            notices.append(f"{lost} markers of stream {number} cannot be read.")
    notices += [
        f"Stream {number} holds markers as a waveform, and is not read."
        for number, other in signals.items()
        if number != chosen and _MARKER_TYPE.search(other.type)
    ]
    if trailing or (isinstance(path, InMemory) and path.cut_short):
        notices.append(f"{path.name} was cut short; its last {trailing} bytes are left out.")
    if not synchronise and (rows := stamped_rows(path, stream, len(header.columns))):
        return Contents(header, stream.samples, rows.values, rows.stamps, notices=notices), marks
    samples, stamps = _load(path, stream, synchronise)
    if lost := stream.samples - len(stamps):
        notices.append(f"{path.name} is damaged; {abs(lost)} of its samples cannot be read.")
    return Contents(
        header,
        len(stamps),
        lambda start, stop: samples[start:stop],
        lambda start, stop: stamps[start:stop],
        notices=notices,
    ), marks


def _steps_back(signal: Stream, header: Header) -> bool:
    """Return whether some chunk starts well before the previous one ends."""
    seconds = np.array(signal.blocks[3::4][:-1]) / (header.sfreq or np.inf)
    with np.errstate(all="ignore"):
        return bool((np.diff(signal.first_stamps) < seconds - STEP_BACK).any())


def _markers(
    path: Readable, stream: Stream, signal: Stream, stepped: bool, synchronise: bool
) -> MarkerStream:
    """Read the markers. If the clock `stepped`, each notes the samples it was written among."""
    rows, stamps = _load(path, stream, synchronise)
    markers = [
        Marker(float(stamp), " ".join(map(str, row)))
        for row, stamp in zip(rows, stamps, strict=True)
    ]
    if len(markers) != stream.samples:
        return MarkerStream(markers, np.zeros(0, int))
    totals = np.cumsum([0, 0, *signal.blocks[3::4]])
    before = np.searchsorted(signal.blocks[::4], stream.blocks[::4]).repeat(stream.blocks[3::4])
    if stepped:
        markers = [
            marker._replace(near=(int(totals[chunks]), int(totals[chunks + 1])))
            for marker, chunks in zip(markers, before, strict=True)
        ]
    return MarkerStream(markers, totals[before + 1])


def _is_markers(header: Header, stream: Stream) -> bool:
    irregular = not header.sfreq and header.type.lower() != "eeg"
    return bool(re.search(rb"<channel_format[^>]*>string<", stream.xml)) or (
        irregular and (len(header.columns) == 1 or bool(_MARKER_TYPE.search(header.type)))
    )


def _choose(path: Readable, signals: dict[int, Header], wanted: str | None) -> int:
    """Return the EEG stream's id. Two candidates are refused, since they may be two people."""
    if wanted is not None:
        signals = {n: h for n, h in signals.items() if wanted in (h.name, str(n))}
        if not signals:
            raise UserError(f"{path} has no stream of samples called {wanted}.")
    fast = {n: h for n, h in signals.items() if (h.sfreq or MIN_SFREQ) >= MIN_SFREQ}
    candidates = [n for n, header in fast.items() if _is_eeg(header)] or list(fast)
    if not candidates:
        raise UserError(f"{path.name} has no EEG channel: none of its streams holds a waveform.")
    if len(candidates) > 1:
        listed = "; ".join(f"{n}: {signals[n].name} ({signals[n].type})" for n in candidates)
        raise UserError(
            f"{path.name} has {len(candidates)} streams that may be EEG ({listed}). "
            f"Name one, as in {path.name}#{candidates[0]}."
        )
    return candidates[0]


def _is_eeg(header: Header) -> bool:
    sites = read_labels([column.label for column in header.columns])
    claimed = header.type.lower() == "eeg" or any(sites) or recognise(header) is not UNKNOWN
    return claimed and bool(eeg_columns(header))


def _load(path: Readable, stream: Stream, synchronise: bool) -> tuple[Any, Array]:
    """Load one stream's samples and stamps."""
    with path.open("rb") as file:
        chunks = [b"XDF:", *(file.read(stop - file.seek(start)) for start, stop in stream.spans)]
    try:
        with np.errstate(all="ignore"):
            (loaded,), _ = pyxdf.load_xdf(
                io.BytesIO(b"".join(chunks)),
                dejitter_timestamps=False,
                synchronize_clocks=synchronise,
            )
    except Exception as error:  # pyxdf raises whatever its parser trips over
        raise UserError(f"{path} is damaged: one of its streams cannot be read.") from error
    return loaded["time_series"], loaded["time_stamps"]
