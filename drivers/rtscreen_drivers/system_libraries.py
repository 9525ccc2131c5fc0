"""The libraries that BrainFlow's radio boards need on Linux, and that pip does not install."""

import ctypes
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple


class Library(NamedTuple):
    file: str
    package: str  # on Debian and Ubuntu
    boards: str  # a pattern of BrainFlow's names
    needed_by: str

    @property
    def remedy(self) -> str:
        return f"Install {self.file}, as with: sudo apt install {self.package}"


LIBRARIES = (
    Library(
        "libbluetooth.so.3",
        "libbluetooth3",
        r"UNICORN|ENOPHONE|EXPLORE",
        "the Unicorn, Enophone and Explore",
    ),
    Library(
        "libdbus-1.so.3",
        "libdbus-1-3",
        r"MUSE(?!.*BLED)|GANGLION_NATIVE|BRAINALIVE|AAVAA",
        "the Muse and other Bluetooth LE boards",
    ),
)


def missing(board: str | None = None) -> Iterator[Library]:
    """Yield the libraries that do not load: those of this board, or else those of any."""
    for library in LIBRARIES if sys.platform == "linux" else ():
        if board is None or re.match(library.boards, board):
            try:
                ctypes.CDLL(library.file)
            except OSError:
                yield library
