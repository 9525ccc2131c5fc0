"""A walk over an XDF file's chunks, ahead of pyxdf, which misreads a torn one."""

import mmap
import struct
from dataclasses import dataclass, field
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.layout.resolve import check_header_size

FILE_HEADER, STREAM_HEADER, SAMPLES, CLOCK_OFFSET = 1, 2, 3, 4
MAX_STREAMS = 1024


@dataclass
class Stream:
    xml: bytes
    samples: int = 0
    size: int = 0  # bytes of samples
    offsets: list[float] = field(default_factory=list)  # from its clock to the recorder's


def index(path: Path) -> tuple[int, dict[int, Stream]]:
    """Where the last whole chunk ends, and the streams by their ids."""
    with path.open("rb") as file:
        if file.read(4) != b"XDF:":
            raise UserError(f"{path} is no XDF file.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _walk(data, path.name)


def _walk(data: mmap.mmap, name: str) -> tuple[int, dict[int, Stream]]:
    end, total = 4, len(data)
    streams: dict[int, Stream] = {}
    while end < total and data[end] in (1, 4, 8):
        body = end + 1 + data[end]
        stop = body + int.from_bytes(data[end + 1 : body], "little")
        if not body + 6 <= stop <= total:
            break
        tag, number = struct.unpack_from("<HI", data, body)
        stream, size = streams.get(number), stop - body - 6
        if tag == SAMPLES:
            width = data[body + 6] if size else 0
            count = int.from_bytes(data[body + 7 : body + 7 + width], "little")
            if stream is None or width not in (1, 4, 8) or 2 * count + width >= size:
                break
            stream.samples += count
            stream.size += size
        elif tag == CLOCK_OFFSET:
            if stream is None or size != 16:
                break
            stream.offsets += struct.unpack_from("<d", data, body + 14)
        elif tag in (FILE_HEADER, STREAM_HEADER):
            check_header_size(name, size)
            if tag == STREAM_HEADER:
                streams[number] = Stream(data[body + 6 : stop])
            if len(streams) > MAX_STREAMS:
                raise UserError(f"{name} has more streams than the limit, {MAX_STREAMS}.")
        end = stop
    return end, streams
