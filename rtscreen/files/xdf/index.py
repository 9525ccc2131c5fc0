"""Finds each stream's whole chunks in an XDF file, since pyxdf misreads a truncated one."""

import io
import struct
from array import array
from dataclasses import dataclass, field

from rtscreen.errors import UserError
from rtscreen.files.unpacked import Readable
from rtscreen.layout.resolve import check_header_size

STREAM_HEADER, SAMPLES, CLOCK_OFFSET, STREAM_FOOTER = 2, 3, 4, 6
MAX_STREAMS = 1024
_NO_STAMP = struct.pack("d", float("nan"))


@dataclass
class Stream:
    xml: bytes
    others: list[tuple[int, int]]  # the start and stop of its header and of each clock offset
    # Four numbers for each chunk of samples: its start, its first row, its stop, its count.
    blocks: "array[int]" = field(default_factory=lambda: array("q"))
    first_stamps: "array[float]" = field(default_factory=lambda: array("d"))  # of those chunks
    samples: int = 0
    size: int = 0  # bytes of rows
    offsets: list[float] = field(default_factory=list)  # from its clock to the recorder's

    @property
    def spans(self) -> list[tuple[int, int]]:
        return sorted([*self.others, *zip(self.blocks[::4], self.blocks[2::4], strict=True)])


def index(path: Readable) -> tuple[int, dict[int, Stream]]:
    """Return the number of bytes after the last whole chunk, and the streams by their ids."""
    streams: dict[int, Stream] = {}
    with path.open("rb") as file:
        total, end = file.seek(0, io.SEEK_END), 4
        file.seek(0)
        if file.read(4) != b"XDF:":
            raise UserError(f"{path} is not an XDF file.")
        while (head := file.read(40)) and head[0] in (1, 4, 8):
            body = 1 + head[0]
            stop = end + body + int.from_bytes(head[1:body], "little")
            if not end + body + 6 <= stop <= total:
                break
            tag, number = struct.unpack_from("<HI", head, body)
            stream, content = streams.get(number), end + body + 6
            if tag == SAMPLES:
                width = head[body + 6] if stop > content else 0
                count = int.from_bytes(head[body + 7 : body + 7 + width], "little")
                rows = content + 1 + width
                if stream is None or width not in (1, 4, 8) or 2 * count > stop - rows:
                    break
                stamped = head[rows - end : rows - end + 9]
                whole = count and len(stamped) == 9 and stamped[0] == 8
                stream.first_stamps.frombytes(stamped[1:] if whole else _NO_STAMP)
                stream.blocks.extend((end, rows, stop, count))
                stream.samples += count
                stream.size += stop - rows
            elif tag in (STREAM_HEADER, CLOCK_OFFSET, STREAM_FOOTER):
                check_header_size(path.name, (stop - content) * (tag == STREAM_HEADER))
                file.seek(content)
                if tag == STREAM_HEADER:
                    stream = streams[number] = Stream(file.read(stop - content), [])
                if stream is None or (tag == CLOCK_OFFSET and stop - content != 16):
                    break
                if tag == CLOCK_OFFSET:
                    stream.offsets.append(struct.unpack("<dd", file.read(16))[1])
                if tag != STREAM_FOOTER:  # it is not needed, so a flaw in it does no harm
                    stream.others.append((end, stop))
                if len(streams) > MAX_STREAMS:
                    raise UserError(f"{path} has more streams than the limit, {MAX_STREAMS}.")
            end = file.seek(stop)
    return total - end, streams
