"""A table of text, for the terminal and the reports."""

from collections.abc import Sequence
from typing import NamedTuple

from rtscreen.escaping import printable


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        rows = [list(map(printable, row)) for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join((printable(self.title), *lines, ""))
