"""Notices for where a layout departs from what its source states."""

import re
from collections.abc import Sequence

from rtscreen.layout.columns import BAD, completed, may_be_eeg, read_layout
from rtscreen.layout.electrodes import numbered_cap, read_labels
from rtscreen.layout.header import Header, Layout, Overrides
from rtscreen.layout.profiles import recognise

MOST_NAMED = 8
_AUXILIARY = re.compile(r"bip|erg|\d+A-\d+R", re.IGNORECASE)  # amplifiers' inputs beside the cap


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def remarks(header: Header, layout: Layout, overrides: Overrides) -> list[str]:
    """Name an overruled reference, and channels that may be electrodes but were left out."""
    profile = recognise(header)
    stated = header.layout or read_layout(completed(header, profile), profile, layout.sfreq)
    notices = []
    if stated.reference and stated.reference != layout.reference:
        notices.append(
            f"The source states the reference {stated.reference}; "
            f"{layout.reference}, from --reference, is used."
        )
    named = overrides.channels or ()
    if header.layout or not all("=" in item for item in named):  # the user chose every channel
        return notices
    labels = [column.label.strip() for column in header.columns]
    used, sites, cap = set(layout.columns), read_labels(labels), numbered_cap(labels)
    unitless = {electrode.column for electrode in stated.eeg if not electrode.microvolts}
    left_out = []
    for index, (column, label) in enumerate(zip(header.columns, labels, strict=True)):
        if index in used:
            continue
        if column.type == BAD:
            left_out.append(f"{label} (marked bad)")
        elif index in unitless and not overrides.unit:
            left_out.append(f"{label} (its unit is no voltage)")
        elif any(electrode.column == index for electrode in stated.eeg):
            continue  # by --channels
        elif sites[index] or label in cap:
            left_out.append(f"{label} (of type {column.type})")
        elif label and profile.eeg is None and may_be_eeg(column) and not _AUXILIARY.search(label):
            left_out.append(label)
    if left_out:
        notices.append(f"Not read as EEG: {some_of(left_out)}. --channels can name any of them.")
    return notices
