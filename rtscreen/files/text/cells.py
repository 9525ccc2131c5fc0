"""Reads the body of a text file of samples, through pandas."""

import codecs
import re
import warnings
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtscreen.errors import UserError
from rtscreen.files.text.sniff import MISSING, SPACES, Shape
from rtscreen.files.unpacked import Readable
from rtscreen.values import Array

BLOCK_CELLS = 2**21
_TIME_OF_DAY = r"(?:(\d\d?):)?(\d\d):(\d\d(?:[.,]\d+)?)"


class Body(NamedTuple):
    values: Array  # (rows, the columns asked for); NaN where a cell is empty
    notes: list[tuple[int, str]]  # each with its row
    sparse: list[int]  # columns that were not read, and are filled in a few rows, as markers are


def read_body(
    path: Readable,
    shape: Shape,
    wanted: list[int],
    clock: int | None,
    marker_columns: Collection[int],
) -> Body:
    """Read the `wanted` columns and the markers. Times of day in `clock` become seconds."""
    width = len(shape.labels)
    notes: list[tuple[int, str]] = []
    blocks, rows = [], 0
    filled = dict.fromkeys(sorted(set(range(width)) - {*wanted, *marker_columns}), 0)
    try:
        with (
            warnings.catch_warnings(action="error", category=pd.errors.ParserWarning),
            path.open("rb") as file,
            pd.read_csv(
                file,
                sep=r"\s+" if shape.separator == SPACES else shape.separator,
                decimal=shape.decimal,
                names=range(shape.cells + 1),  # the last catches a row with a cell too many
                index_col=False,
                skiprows=shape.skip,
                skipinitialspace=shape.padded,
                keep_default_na=False,
                na_values=[""],
                encoding=codecs.lookup(shape.encoding).name,  # pandas is faster for "utf-8"
                encoding_errors="replace",
                low_memory=False,
                chunksize=BLOCK_CELLS // (shape.cells + 1),
            ) as frames,
        ):
            for frame in frames:
                if any(frame[spare].count() for spare in range(width, shape.cells + 1)):
                    raise ValueError("a row has more cells than the first ones")
                filled = {c: count + frame[c].count() for c, count in filled.items()}
                block, kept = _numbers(path, shape, frame, wanted, clock)
                marks = [mark for c in marker_columns for mark in _marks(frame[c], shape.labels[c])]
                if marks:  # an event on a row of its own is no sample
                    at = np.array([row for row, _ in marks])
                    others = [i for i, column in enumerate(wanted) if column != clock]
                    kept[at] &= ~np.isnan(block[at][:, others]).all(axis=1)
                    places = rows + at - np.flatnonzero(~kept).searchsorted(at)
                    notes += zip(places.tolist(), (text for _, text in marks), strict=True)
                blocks.append(block if kept.all() else block[kept])
                rows += int(kept.sum())
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        line = re.search(r"line \d+", str(error))
        raise UserError(
            f"{path.name} has a row{f' near {line[0]}' if line else ''} with more cells than the "
            "others, or an unclosed quote. Mend that row, or save the file again."
        ) from error
    if not rows:
        raise UserError(f"{path.name} holds no samples.")
    sparse = [column for column, count in filled.items() if 0 < count < rows / 2]
    return Body(blocks[0] if len(blocks) == 1 else np.concatenate(blocks), sorted(notes), sparse)


def _numbers(
    path: Readable, shape: Shape, frame: Any, wanted: list[int], clock: int | None
) -> tuple[Array, Array]:
    """Return the numbers, and which rows are samples: not empty, a second header or a remark."""
    block = np.empty((len(frame), len(wanted)), order="F")
    marked_missing = np.zeros(len(frame), bool)  # by a word such as NaN
    unreadable = []
    for place, column in enumerate(wanted):
        cells = frame[column]
        if cells.dtype.kind in "fiu":
            block[:, place] = cells.to_numpy()
            continue
        text = cells.astype("string").fillna("").str.strip()
        if column == clock and not shape.numeric[column]:
            parts = text.str.replace(",", ".").str.extract(_TIME_OF_DAY)
            block[:, place] = parts.fillna({0: "0"}).astype(float).to_numpy() @ (3600, 60, 1)
            unread = np.isnan(block[:, place]) & (text != "").to_numpy(bool)
            if unread.mean() < 0.5:  # otherwise the whole column is at fault
                unreadable.append((column, text, unread))
            continue
        plain = text.str.replace(shape.decimal, ".").str.replace("−", "-")
        block[:, place] = pd.to_numeric(plain, errors="coerce").astype(float)
        missing = text.str.lower().isin(MISSING).to_numpy()
        marked_missing |= missing
        unread = np.isnan(block[:, place]) & ~missing & (text != "").to_numpy(bool)
        if shape.decimal == ",":
            unread |= text.str.contains(".", regex=False).to_numpy(bool)
        unreadable.append((column, text, unread))
    kept = ~np.isnan(block[:, 0]) | marked_missing
    if not kept.all():
        kept |= ~np.isnan(block).all(axis=1)
    for column, text, unread in unreadable:
        if (rows := np.flatnonzero(unread & kept)).size:
            raise UserError(
                f"{path.name} has {text.iloc[rows[0]][:40]!r} for a number, in column "
                f"{shape.labels[column] or column + 1} of data row {frame.index[rows[0]] + 1}. "
                "Mend or empty that cell."
            )
    return block, kept


def _marks(column: Any, label: str) -> list[tuple[int, str]]:
    """Return each marker with its row. Zero means no marker, and a repeated value counts once."""
    cells = column.to_numpy()
    rows = np.flatnonzero(pd.notna(cells) & (cells != 0))
    rows = rows[(rows == 0) | (cells[rows] != cells[rows - 1])]
    texts = (f"{c:g}" if isinstance(c, float) else str(c).strip() for c in cells[rows].tolist())
    return [
        (row, text)
        for row, cell in zip(rows.tolist(), texts, strict=True)
        for text in (cell.split(":") if label == "Event Id" else [cell])  # OpenViBE joins them
        if text not in ("", "0", "0.0", label)
    ]
