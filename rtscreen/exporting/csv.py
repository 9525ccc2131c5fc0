"""Writes CSV: a row for each received sample, with its time and any marker."""

import csv
import io
from collections import deque
from pathlib import Path

from rtscreen.escaping import cell, printable
from rtscreen.exporting.annotations import as_text
from rtscreen.exporting.continuous import Track, new_file
from rtscreen.files.bad_marks import lasting


def write_csv(track: Track, path: Path) -> Path:
    sfreq, marks = track.layout.sfreq, deque(as_text(track.notes, track.bad_electrodes, brief=True))
    names = [cell(printable(f"{name} ({track.unit})")) for name in track.layout.names]
    # The sample number reveals losses that are too short to show in the time column.
    row = "%.6f" + ",%.10g" * len(names) + ",%d,"
    last = track.seconds - 1.5 / sfreq
    with new_file(path) as binary, io.TextIOWrapper(binary, "utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["time (s)", *names, "sample number", "marker"])
        for start, piece in track.pieces():
            for index, values in enumerate(piece.T.tolist()):
                time, texts = start + index / sfreq, []
                while marks and (marks[0].onset < time + 0.5 / sfreq or time > last):
                    note = marks.popleft()
                    texts.append(lasting(printable(note.text), note.duration))
                file.write(row % (time, *values, round(start * sfreq) + index))
                writer.writerow([cell("; ".join(texts))] if texts else [])
    return path
