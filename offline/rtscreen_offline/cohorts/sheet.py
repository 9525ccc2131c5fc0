"""The rows of a CSV or of an Excel workbook."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

from rtscreen.errors import UserError
from rtscreen.files.delimited import MAX_TABLE_BYTES, Row, column_key, read_table

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def read_sheet(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first one, on any sheet, that names every required column."""
    if path.suffix.lower() != ".xlsx":
        return read_table(path, required)
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is larger than a table's limit, {MAX_TABLE_BYTES >> 20} MB.")
    import pandas

    try:
        sheets = pandas.read_excel(
            path, None, header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except (BadZipFile, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged, or no Excel workbook. Save it again.") from error
    for sheet in sheets.values():
        lines = [(n + 1, [cell.strip() for cell in row]) for n, row in enumerate(sheet.to_numpy())]
        for line, cells in lines:
            names = [column_key(cell) for cell in cells]
            if not {column_key(name) for name in required} <= set(names):
                continue
            if doubled := sorted({name for name in names if name and names.count(name) > 1}):
                raise UserError(f"{path} has two columns called {', '.join(doubled)}. Rename one.")
            rows = (
                Row(n, {name: cell for name, cell in zip(names, row, strict=True) if name})
                for n, row in lines[line:]
            )
            return [row for row in rows if any(row.cells.values())]
    raise UserError(f"{path} needs a header row with the columns {', '.join(required)}.")
