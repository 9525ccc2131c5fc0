"""What the report says of a plain file. Its name stays out, since it may be a person's."""

import re
from hashlib import sha256
from pathlib import Path

from rtscreen.api.blinding import is_blind
from rtscreen.api.screen import screen
from rtscreen.events import Notice, Started
from rtscreen.files.recording import Recording
from rtscreen.layout.header import Overrides
from rtscreen.reporting.page import recording_seconds
from rtscreen.reporting.session_summary import SessionSummary
from rtscreen.scoring.model import Models
from rtscreen.verdicts import blind

NO_DATE = "1985-01-01"  # what an anonymous EDF file states
SAMPLED = 4096  # samples from the middle, by which a recording is known again


def file_subject(recording: Recording) -> str:
    samples = recording.contents.samples
    values = recording.contents.values(samples // 2, min(samples, samples // 2 + SAMPLED))
    return sha256(values.tobytes()).hexdigest()


def summarise_file(
    path: Path,
    recording: Recording,
    model: Models | None,
    setup: str | None,
    participant: str | None,
    overrides: Overrides,
) -> SessionSummary:
    layout, date = recording.layout, recording.header.recorded or ""
    date = "" if date.startswith(NO_DATE) else date
    source = layout.device or "From a file"
    summary = SessionSummary(
        [Started(source, layout.sfreq, layout.names, (), "", participant, setup, date)]
    )
    stem = re.escape(path.name.split(".")[0] or path.name)
    named = re.compile(  # the file, or one beside it that shares its name
        rf"({re.escape(str(path.parent))}[/\\])?(?<!\w)({re.escape(path.name)}|{stem}(\.\w+)+)"
    )
    if is_blind(path):
        summary.add([Notice(blind.NOTICE, blind.MESSAGE)])
    for event in screen(
        path, model, setup=setup, participant=participant, overrides=overrides, unblind=True
    ):
        if isinstance(event, Notice):
            event.message = named.sub("the file", event.message)
        summary.add([event])
    summary.session = ""
    summary.seconds = recording_seconds(recording, gaps=bool(summary.gaps))
    return summary
