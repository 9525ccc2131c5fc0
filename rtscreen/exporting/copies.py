"""Recognises exports by the label in their name, so that no recording counts twice."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.events import Started
from rtscreen.exporting.continuous import Track
from rtscreen.files import open_recording
from rtscreen.layout.header import Overrides
from rtscreen.reporting.event_log import Record

_LABELLED = re.compile(
    r"sub-[^_]+_ses-([0-9a-f]{12}|\d{14}[0-9a-f]{4})_task-screening_eeg\.vhdr"
    r"|([0-9a-f]{12})-eeg\.(?:edf|bdf|csv)"
)


def exports_among(files: Sequence[Path], overrides: Overrides) -> list[Path]:
    """Return the files that are exports of others in the list."""
    labels = {f: m[1] or m[2] for f in files if (m := _LABELLED.fullmatch(f.name))}
    unmatched = set(labels.values())
    for file in files:
        if unmatched and file not in labels:
            with suppress(UserError, OSError):  # the error comes when it is screened
                unmatched -= set(_labels_of(file, overrides))
    return [file for file, label in labels.items() if label not in unmatched]


def _labels_of(file: Path, overrides: Overrides) -> Iterator[str]:
    with suppress(UserError):  # it is no session
        if isinstance(first := next(iter(Record(file)), None), Started):
            yield first.session.replace("-", "")
            return
    yield Track(open_recording(file, overrides)).label()
