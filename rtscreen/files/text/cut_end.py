"""Leaves out the half row at the end of a text file that was cut short."""

import io
import re

from rtscreen.files.text.sniff import MAX_LINE, SPACES, Shape
from rtscreen.files.unpacked import InMemory, Readable

_COMPARED = 20  # rows above the last
_DECIMALS = re.compile(rb"[.,](\d*)\s*$")


def whole_rows(file: Readable, shape: Shape) -> Readable:
    """Return the file without its last row, if that has no line end and is visibly unfinished."""
    if shape.encoding.startswith(("utf_16", "utf_32")):  # a spreadsheet's, not a recorder's
        return file
    with file.open("rb") as opened:
        start = opened.seek(max(0, opened.seek(0, io.SEEK_END) - _COMPARED * MAX_LINE))
        tail = opened.read()
        end = max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1
        known = isinstance(file, InMemory) and file.cut_short
        above = tail[:end].splitlines()[-_COMPARED:]
        if not (end and tail[end:].strip() and (known or _unfinished(tail[end:], above, shape))):
            return file
        opened.seek(0)
        return InMemory(file.name, opened.read(start + end), cut_short=True)


def _unfinished(last: bytes, above: list[bytes], shape: Shape) -> bool:
    separator = None if shape.separator == SPACES else shape.separator.encode()
    cells, rows = last.split(separator), [row.split(separator) for row in above if row.strip()]
    if b"\0" in last or len(cells) < min(map(len, rows), default=0):
        return True
    if not shape.numeric[-1] or len(rows) < _COMPARED:
        return False
    usual = {_decimals(row[-1]) for row in rows}
    return len(usual) == 1 and _decimals(cells[-1]) < usual.pop()


def _decimals(cell: bytes) -> int:
    return len(found[1]) if (found := _DECIMALS.search(cell)) else 0
