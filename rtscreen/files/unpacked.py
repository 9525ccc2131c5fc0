"""Unpacks a gzipped file into memory, so that no second copy of a recording lies on the disk."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rtscreen.errors import UserError

MAX_UNPACKED_BYTES = 2**30


@dataclass(frozen=True)
class InMemory:
    """Stands in for a file's path."""

    name: str
    data: bytes
    cut_short: bool = False

    def open(self, mode: Literal["rb"]) -> io.BytesIO:
        return io.BytesIO(self.data)

    def __str__(self) -> str:
        return self.name


Readable = Path | InMemory


def unpacked(path: Path) -> Readable:
    """Return what a gzipped file holds, as far as it goes. Any other file stays on the disk."""
    with path.open("rb") as raw:
        if raw.read(2) != b"\x1f\x8b":
            return path
    data = io.BytesIO()
    try:
        with gzip.open(path) as file:
            while block := file.read1(2**20):
                if data.tell() + len(block) > MAX_UNPACKED_BYTES:
                    raise UserError(
                        f"{path.name} unpacks to more than the limit, "
                        f"{MAX_UNPACKED_BYTES >> 20} MB. Unpack it first."
                    )
                data.write(block)
    except EOFError:
        return InMemory(path.name, data.getvalue(), cut_short=True)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path.name} is damaged and cannot be unpacked. Copy it again.") from error
    return InMemory(path.name, data.getvalue())
