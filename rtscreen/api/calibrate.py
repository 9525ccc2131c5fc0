"""Fitting one person's own model to finished recordings."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from rtscreen.api.screen import read_started
from rtscreen.bundle.archive import SUFFIX, refuse_existing, write_bundle
from rtscreen.bundle.metrics import PersonalTest
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.files.recording import Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.participants import check_code, same_person
from rtscreen.personal.blocks import Contrast, names_in, parse_between, parse_rated
from rtscreen.personal.fit import fit_personal
from rtscreen.personal.learner import COVARIANCE

COMPARED = 4096  # samples, by which a recording that is given twice is recognised


def calibrate(
    recording: str | Path | Sequence[str | Path],
    *,
    between: str | Sequence[str] | None = None,
    label: str | None = None,
    target: str,
    participant: str,
    out: str | Path,
    recipe: str = COVARIANCE,
    epochs: int | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> PersonalTest:
    """Fit one person's model, and test it on unseen blocks. Write `out` only if it `passed`.

    `between` names two phases or annotations, and the score is for the second. In its place,
    `label` is a rule on the blocks' ratings, such as `sleepiness >= 7`.
    """
    files = [Path(recording)] if isinstance(recording, str | PathLike) else [*map(Path, recording)]
    check_code(participant)
    if not re.fullmatch(r"\w[\w -]{0,39}", target):
        raise UserError("--target is a name such as workload: up to 40 letters, digits, - and _.")
    if Path(out).suffix != SUFFIX:
        raise UserError(f"--out must end in {SUFFIX}, and {out} does not.")
    if not files or (between is None) == (label is None):
        raise UserError('give a recording, and either --between A,B or --label "RATING >= N".')
    if epochs is not None and recipe == COVARIANCE:
        raise UserError("--epochs is for a network. Give a --recipe, or leave it out.")
    refuse_existing(Path(out))
    recordings = [open_recording(file, overrides) for file in files]
    _check_together(files, recordings, participant)
    known = [n for r in recordings for n in names_in([m.text for m in r.contents.markers])]
    contrast: Contrast = (
        parse_rated(label or "") if between is None else parse_between(between, known)
    )
    bundle, test = fit_personal(recordings, contrast, target, participant, recipe, epochs)
    if bundle:
        write_bundle(Path(out), bundle)
    return test


def _check_together(
    files: Sequence[Path], recordings: Sequence[Recording], participant: str
) -> None:
    """Refuse another person's session, a second headset, and one recording given twice."""
    seen: dict[bytes, Path] = {}
    serials = {each.header.serial for each in recordings} - {None}
    for file, recording in zip(files, recordings, strict=True):
        started = read_started(file) or read_started(file.parent if file.suffix == ".xdf" else file)
        if started and started.participant and not same_person(started.participant, participant):
            raise UserError(f"{file} is a session of {started.participant}, not of {participant}.")
        if len(serials) > 1 or _headset(recording) != _headset(recordings[0]):
            raise UserError(
                "the recordings differ in their device, serial number, rate, reference or "
                "electrodes. A personal model belongs to one headset: give only its recordings."
            )
        first = recording.contents.values(0, min(COMPARED, recording.contents.samples)).tobytes()
        if first in seen:
            raise UserError(f"{file} holds the same signal as {seen[first]}. Give it once.")
        seen[first] = file


def _headset(recording: Recording) -> object:
    layout = recording.layout
    facts = layout.device, layout.reference, layout.calibrated
    return *facts, round(layout.sfreq), sorted(layout.names)
