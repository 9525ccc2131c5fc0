"""EDF, EDF+ and BDF, through MNE."""

from contextlib import suppress
from pathlib import Path
from statistics import mode

import mne
import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.discontinuities import annotated, piecewise
from rtscreen.files.edf_header import read_header, read_notes
from rtscreen.files.mne_raw import annotations, date, refusing
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Header
from rtscreen.layout.resolve import eeg_columns
from rtscreen.values import Array


def read(path: Path) -> Contents:
    stated = read_header(path)
    signals = sorted(set(range(len(stated.columns))) - set(stated.notes))
    if not (stated.records and signals):
        raise UserError(f"{path.name} holds no samples.")
    # Keep to the EEG's rate. MNE would resample the rest, differently for each piece it reads.
    eeg, size = [], stated.sizes[signals[0]]
    if len({stated.sizes[i] for i in signals}) > 1:
        eeg = eeg_columns(Header(path.name, None, stated.columns))
        size = mode(stated.sizes[i] for i in eeg or signals)
    others = {stated.columns[i].label for i in signals if stated.sizes[i] != size}
    columns = tuple(stated.columns[i] for i in signals if stated.columns[i].label not in others)
    with refusing(path):
        raw = mne.io.read_raw(
            path, exclude=sorted(others), stim_channel=None, encoding="latin1", verbose="error"
        )
        raw._raw_extras[0]["units"] = np.ones(len(columns))  # it takes unknown ones for volts

    def values(start: int, stop: int) -> Array:
        with refusing(path):
            return raw.get_data(start=start, stop=stop, verbose="error").T

    notices = []
    if left_out := [stated.columns[i].label for i in eeg if stated.columns[i].label in others]:
        notices.append(f"Left out, for having another rate: {', '.join(left_out)}.")
    if stated.records < stated.declared_records:
        notices.append(
            f"{path.name} was cut short: it has {stated.records} of its "
            f"{stated.declared_records} records."
        )
    sfreq = round(raw.info["sfreq"], 9)
    header = Header(path.name, sfreq, columns, recorded=date(raw))
    if not stated.discontinuous:
        notes = [note._replace(text=_as_utf8(note.text)) for note in annotations(raw)]
        return annotated(header, int(raw.n_times), values, notes, notices)
    starts, markers = read_notes(path, stated)
    stamps = piecewise(np.arange(stated.records) * size, starts, sfreq or 1)
    return Contents(header, int(raw.n_times), values, stamps, markers, notices)


def _as_utf8(text: str) -> str:
    """EDF+ says UTF-8, but a single Latin-1 note would make MNE refuse the whole recording."""
    with suppress(UnicodeError):
        return text.encode("latin1").decode()
    return text
