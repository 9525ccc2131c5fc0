"""Entering a recording that was made elsewhere."""

from pathlib import Path

from rtscreen.api.screen import read_started
from rtscreen.api.study.results import rows_of
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.participants import same_person
from rtscreen.studies.admission import Admission
from rtscreen.studies.copying import copy_recording, keeps_header, name_of_copy, session_folder
from rtscreen.studies.records import Headset
from rtscreen.studies.recovery import COPYING
from rtscreen.studies.study import Study
from rtscreen.studies.takes import Outcome


def study_add(
    folder: str | Path,
    file: str | Path,
    *,
    participant: str,
    visit: str,
    repeat: bool = False,
    other_headset: bool = False,
    overrides: Overrides = NO_OVERRIDES,
) -> Outcome:
    """Copy a recording or an earlier session into the study, and measure it."""
    study, path = Study(folder), Path(file)
    admission = Admission(study, participant, visit, False, repeat, other_headset=other_headset)
    admission.check()
    recording = open_recording(path, overrides)
    started = read_started(session_folder(path) or path)
    if started and started.participant and not same_person(started.participant, participant):
        raise UserError(
            f"that session was recorded for {started.participant}, not {participant}. Check "
            "--participant. If the session is wrong, export it and add the exported file."
        )
    name = name_of_copy(path)
    kept = overrides if keeps_header(path) else NO_OVERRIDES
    with admission.take(Headset.of(recording.layout), file=name, overrides=kept) as take:
        staged = take.folder.with_suffix(COPYING)
        copy_recording(path, recording, staged)
        copy = open_recording(staged / name, kept)
        if (copy.layout.eeg, copy.seconds) != (recording.layout.eeg, recording.seconds):
            raise UserError(
                "the copy does not read as the original does, so nothing was added. If the file "
                "is still being written, wait; otherwise export it, and add the exported file."
            )
        staged.rename(take.folder)
        rows_of(study, [take])
    return study.outcome(take)
