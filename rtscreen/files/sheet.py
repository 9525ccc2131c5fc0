"""Reads the rows of a CSV or of an Excel workbook."""

import io
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from rtscreen.errors import UserError
from rtscreen.files.tables import (
    MAX_CELLS,
    MAX_ROWS,
    Lines,
    Row,
    find_header,
    read_table,
    rows_under,
)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MAX_WORKBOOK_BYTES = 2**24  # unpacked
MAX_TAGS = 2**20  # of XML, about four to a cell: they decide openpyxl's time and memory
_REMEDY = "Copy the table alone into a new workbook, or save it as CSV."


def read_sheet(path: Path, required: Sequence[str]) -> list[Row]:
    """Return the rows under the first one, on any sheet, that names every required column."""
    if path.suffix.lower() != ".xlsx":
        return read_table(path, required)
    import openpyxl

    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions that it drops
            closing(openpyxl.load_workbook(_unpacked(path), True, data_only=True)) as book,
        ):
            return _table(path, book.worksheets, required)
    except (UserError, PermissionError):
        raise
    except Exception as error:  # zipfile and openpyxl raise whatever their parsers trip over
        raise UserError(
            f"{path} is damaged, or is not an Excel workbook. Save it again."
        ) from error


def _unpacked(path: Path) -> io.BytesIO:
    """Return the workbook uncompressed, so that no part can prove larger than it claims."""
    large = UserError(
        f"{path} holds more than a workbook's limit: {MAX_WORKBOOK_BYTES >> 20} MB unpacked, or "
        f"about {MAX_TAGS // 4 // 10_000 * 10_000:,} cells. {_REMEDY}"
    )
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise large
    copy, tags = io.BytesIO(), 0
    with ZipFile(path) as packed, ZipFile(copy, "w") as plain:
        if sum(part.file_size for part in packed.infolist()) > MAX_WORKBOOK_BYTES:
            raise large
        for part in packed.infolist():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise BadZipFile
            with packed.open(part) as file:
                content = file.read(part.file_size)
            if (tags := tags + content.count(b"<")) > MAX_TAGS:
                raise large
            plain.writestr(part.filename, content)
    return copy


def _table(path: Path, sheets: Sequence[Any], required: Sequence[str]) -> list[Row]:
    spanned = 0  # cells, the empty ones between included

    def lines(sheet: Any) -> Lines:
        nonlocal spanned
        from openpyxl.utils import get_column_letter

        sheet.reset_dimensions()  # or each row is padded to the width that the file claims
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if (spanned := spanned + (len(values) or 1)) > MAX_CELLS:
                raise UserError(f"{path} spans more than the limit, {MAX_CELLS:,} cells. {_REMEDY}")
            if not values or not any(cells := [_text(value) for value in values]):
                continue
            if line > MAX_ROWS:
                column = get_column_letter(1 + next(k for k, cell in enumerate(cells) if cell))
                raise UserError(
                    f"{path} has a cell at {column}{line} of the sheet {sheet.title}, past the "
                    f"limit of {MAX_ROWS:,} rows. Delete that row."
                )
            yield line, cells

    names, below = find_header(path, map(lines, sheets), required, MAX_ROWS + 1)
    rows = rows_under(path, names, ((line, cells[: len(names)]) for line, cells in below))
    return [row for row in rows if any(row.cells.values())]


def _text(value: object) -> str:
    if value is None:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
