"""Sums up the references that a file states channel by channel."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from rtscreen.layout.electrodes import stated_reference
from rtscreen.layout.header import Header
from rtscreen.layout.resolve import eeg_columns

_NAMED = re.compile(r"\bref(?:erence)?\s*[:=]\s*(linked \w+|common average|[\w+/-]+)", re.I)


def named_in(*texts: str) -> str:
    """EDF and GDF have no field for the reference, but programs write it among a signal's texts."""
    match = _NAMED.search(";".join(texts))
    return match[1] if match else ""


def referenced(header: Header, by_column: Sequence[str], otherwise: str | None = None) -> Header:
    """Add the EEG channels' references to a header. That of an EOG or ECG pair does not count."""
    names = [stated_reference(text) for text in by_column]
    if not any(names):
        return replace(header, reference=otherwise)
    common = stated_reference(otherwise)
    stated = {names[i] or common for i in eeg_columns(header) or range(len(names))}
    return replace(header, reference=" and ".join(sorted(filter(None, stated))) or None)
