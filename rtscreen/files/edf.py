"""EDF and BDF, through MNE."""

from pathlib import Path

import mne
import numpy as np

from rtscreen.errors import UserError
from rtscreen.files.recording import Contents
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column, Header
from rtscreen.values import Array


def read(path: Path) -> Contents:
    try:
        raw = mne.io.read_raw(path, stim_channel=None, encoding="latin1", verbose="error")
    except Exception as error:  # MNE raises whatever its parser trips over
        raise UserError(f"{path} is damaged, or no {path.suffix[1:].upper()} file.") from error
    extras = raw._raw_extras[0]
    columns = _columns(path)
    to_volts = np.asarray(extras["units"])

    def values(start: int, stop: int) -> Array:
        return raw.get_data(start=start, stop=stop, verbose="error").T / to_volts

    date = raw.info["meas_date"]
    header = Header(
        path.name, raw.info["sfreq"], columns, recorded=date and date.date().isoformat()
    )
    markers = [Marker(float(note["onset"]), str(note["description"])) for note in raw.annotations]
    return Contents(header, int(raw.n_times), values, markers=markers)


def _columns(path: Path) -> tuple[Column, ...]:
    """Labels and units as written: MNE renames the first, and takes unknown units for volts."""
    with path.open("rb") as file:
        fixed = file.read(256).decode("latin1")
        count = int(fixed[252:])
        text = file.read(256 * count).decode("latin1")
    if fixed[192:197] in ("EDF+D", "BDF+D"):
        raise UserError(f"{path} is discontinuous (EDF+D). Export it as continuous EDF.")
    labels = (text[16 * i : 16 * i + 16].strip() for i in range(count))
    units = (text[96 * count + 8 * i :][:8].strip() for i in range(count))
    columns = map(Column, labels, units)
    return tuple(column for column in columns if not column.label.endswith("DF Annotations"))
