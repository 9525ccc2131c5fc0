"""Reads GDF, BrainVision, EEGLAB and FIF through MNE."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mne

from rtscreen.errors import UserError
from rtscreen.files.discontinuities import Annotation, annotated
from rtscreen.files.recording import Contents
from rtscreen.layout.header import Column, Header
from rtscreen.layout.resolve import check_header_size
from rtscreen.values import Array


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turn any error from MNE into a UserError, without its text, which may name a patient."""
    try:
        yield
    except FileNotFoundError as error:
        raise UserError(
            f"{path} points to a file that is not there. Keep the recording's files together, "
            "under the names that they were saved with."
        ) from error
    except PermissionError:
        raise
    except Exception as error:
        kind = path.name.upper().removesuffix(".GZ").rpartition(".")[2]
        raise UserError(f"{path} is damaged, or is not a continuous {kind} recording.") from error


def read(path: Path) -> Contents:
    if path.suffix.lower() == ".vhdr":
        check_header_size(path.name, path.stat().st_size)
    with refusing(path):
        raw = mne.io.read_raw(path, verbose="error")

    def values(start: int, stop: int) -> Array:
        with refusing(path):
            return raw.get_data(start=start, stop=stop, verbose="error").T

    # MNE calls every channel EEG that it knows nothing about, so only its other types count.
    columns = tuple(
        Column(label, "V", "" if kind == "eeg" else kind)
        for label, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True)
    )
    date = raw.info["meas_date"] and raw.info["meas_date"].date().isoformat()
    header = Header(path.name, raw.info["sfreq"], columns, recorded=date)
    notes = raw.annotations
    onsets = (notes.onset - raw.first_time).tolist()
    texts = (str(text).removeprefix("Comment/") for text in notes.description)  # BrainVision's
    annotations = list(map(Annotation, onsets, notes.duration.tolist(), texts))
    return annotated(header, int(raw.n_times), values, annotations)
