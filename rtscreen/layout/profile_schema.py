"""The form in which knowledge of a device is written, and how a source is matched to it.

Patterns for columns match a whole `key`: the label, or the type, in lower case without punctuation.
"""

import re

from rtscreen.layout.header import Header
from rtscreen.values import Value

EACH_SECOND = 0  # as a modulus: the counter restarts once a second


def key(label: str) -> str:
    return "".join(filter(str.isalnum, label)).lower()


class Sign(Value, frozen=True):
    """One way to recognise a device. All that it states must hold."""

    labels: tuple[str, ...] = ()  # each matches some column
    origin: str = ""  # is found in the header's origin or device
    type: str | None = None  # the LSL stream's
    widths: tuple[int, ...] = ()
    sfreq: float | None = None

    def shown_by(self, header: Header, keys: str) -> bool:
        """Return whether the header matches. `keys` has each label and type, one to a line."""
        return (
            (not self.widths or len(header.columns) in self.widths)
            and self.sfreq in (None, header.sfreq)
            and self.type in (None, header.type.lower())
            and bool(re.search(self.origin, f"{header.origin} {header.device or ''}", re.I))
            and all(re.search(f"^({label})$", keys, re.M) for label in self.labels)
        )


class Profile(Value, frozen=True):
    """What a device's columns mean, in its streams, its files and its driver alike."""

    device: str
    signs: tuple[Sign, ...] = ()
    columns: tuple[str, ...] = ()  # the first labels, where the source gives none
    eeg: str | None = None  # EEG beside the 10-20 sites; None: go by labels and types as usual
    montage: tuple[str, ...] = ()  # the fixed sites of those further EEG columns
    unit: str | None = None  # where the source states none that can be read
    sfreq: float | None = None  # likewise
    counter: str | None = None
    modulus: int | None = None
    step: int = 1
    samples_per_count: int = 1
    validity: str | None = None
    valid: int = 1
    excuses_one: bool = False
    contact: str | None = None  # a key, in which {} stands for the electrode
    battery: str | None = None
    rail_uv: float | None = None
    boards: tuple[int, ...] = ()  # BrainFlow's ids
    widths: tuple[int, ...] = ()  # of its files that have no header
    too_slow: str = ""  # the remedy for a file that holds no waveform
