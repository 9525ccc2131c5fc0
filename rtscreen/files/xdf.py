"""XDF, through pyxdf."""

import io
from pathlib import Path

import pyxdf
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents
from rtscreen.layout.chunk import Marker
from rtscreen.layout.xml import read_header

STREAM_HEADER = 2


def read(path: Path) -> Contents:
    data = path.read_bytes()
    if not data.startswith(b"XDF:"):
        raise UserError(f"{path} is no XDF file.")
    end, headers = _whole_chunks(data)
    streams, _ = pyxdf.load_xdf(
        io.BytesIO(data[:end]), dejitter_timestamps=False, synchronize_clocks=False
    )
    texts = [stream for stream in streams if stream["info"]["channel_format"] == ["string"]]
    signals = [s for s in streams if s["info"]["channel_format"] != ["string"]]
    if len(signals) != 1:
        raise UserError(f"{path} has {len(signals)} streams of samples; one is needed.")
    samples, stamps = signals[0]["time_series"], signals[0]["time_stamps"]
    return Contents(
        replace(read_header(headers[signals[0]["info"]["stream_id"]]), name=path.name),
        len(stamps),
        lambda start, stop: samples[start:stop],
        lambda start, stop: stamps[start:stop],
        markers=sorted(
            Marker(float(stamp), row[0])
            for stream in texts
            for stamp, row in zip(stream["time_stamps"], stream["time_series"], strict=True)
        ),
        notices=[f"{path.name} was cut short; its last {len(data) - end} bytes are left out."]
        if end < len(data)
        else [],
    )


def _whole_chunks(data: bytes) -> tuple[int, dict[int, bytes]]:
    """Where the last whole chunk ends, and each stream's XML. pyxdf misreads a torn chunk."""
    end, headers = 4, {}
    while end < len(data) and data[end] in (1, 4, 8):
        body = end + 1 + data[end]
        stop = body + int.from_bytes(data[end + 1 : body], "little")
        if stop > len(data):
            break
        if int.from_bytes(data[body : body + 2], "little") == STREAM_HEADER:
            headers[int.from_bytes(data[body + 2 : body + 6], "little")] = data[body + 6 : stop]
        end = stop
    return end, headers
