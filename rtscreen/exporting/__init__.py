"""Exports a session's EEG to other programs' formats, on the time axis of its events."""

from collections.abc import Callable
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.exporting.continuous import Track
from rtscreen.exporting.csv import write_csv
from rtscreen.files import open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.studies.folder import is_study
from rtscreen.user_dirs import make_private

FORMATS = ("edf", "bdf", "bids", "csv")


def export(
    session: str | Path,
    format: str | None = None,
    out: str | Path | None = None,
    *,
    participant: str | None = None,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = lambda _: None,
) -> Path:
    """Write a session or a recording, and return the file. Nothing is overwritten.

    Unless `format` or `out` says otherwise it is EDF+, or BDF+ where 16 bits would be too coarse.
    A study is written as BIDS, and its root is returned.
    """
    session = Path(session)
    suffix = Path(out or "").suffix[1:].lower()
    kind = format.lower().removesuffix("+") if format else suffix if suffix in FORMATS else None
    if kind not in (None, *FORMATS):
        raise UserError(f"--format is one of {', '.join(FORMATS)}, not {format!r}.")
    if suffix in FORMATS and suffix != kind:
        raise UserError(f"--out ends in .{suffix}, but --format is {kind}. Change one.")
    if is_study(session):
        if kind not in (None, "bids") or participant or overrides != NO_OVERRIDES:
            raise UserError(
                "a study is exported whole, as it was recorded: give only --format bids and --out. "
                "For anything else name one of its recordings, or use `rtscreen study table`."
            )
        if out is None:
            raise UserError("give the study's export a new folder, with --out.")
        from rtscreen.exporting.study_bids import write_study

        return write_study(session, Path(out), tell)
    recording = open_recording(session, overrides)
    for notice in recording.contents.notices:
        tell(notice)
    track = Track(recording)
    beside = session if session.is_dir() else session.parent
    if kind == "bids":
        from rtscreen.exporting.bids import write_bids

        return write_bids(track, Path(out or beside / "bids"), session, participant)
    if out and suffix in FORMATS:
        target = Path(out)
    else:
        folder = Path(out or beside)
        target = folder / f"{_stem(session, folder, track)}.{kind}"
    make_private(target.parent)
    if kind == "csv":
        return write_csv(track, target)
    from rtscreen.exporting.edf import write_edf

    return write_edf(track, target, kind, tell)


def _stem(session: Path, folder: Path, track: Track) -> str:
    """Name the export. The source's name may be a person's, so it never goes to another folder."""
    if session.is_dir():
        return "eeg"
    beside = folder.resolve() == session.parent.resolve()
    return f"{session.stem if beside else track.label()}-eeg"
