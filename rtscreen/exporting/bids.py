"""Writes BIDS through mne-bids, with the samples as BrainVision's 32-bit floats."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import mne
import mne_bids
import pybv  # noqa: F401  (mne-bids would miss it only after writing half of the folder)

from rtscreen.errors import UserError
from rtscreen.escaping import cell, printable
from rtscreen.events import Started
from rtscreen.exporting.annotations import as_text
from rtscreen.exporting.continuous import Track
from rtscreen.reporting.session_summary import read_events
from rtscreen.user_dirs import make_private, restrict

_ILLEGAL = r"[^A-Za-z0-9]+"  # what a BIDS label may not hold


def write_bids(track: Track, root: Path, session: Path, participant: str | None) -> Path:
    started = _started(session)
    label = re.sub(_ILLEGAL, "", started.session if started else "") or track.label()
    subject = bids_label(participant or (started and started.participant) or "") or label
    return write_recording(track, root, subject, label)


def write_recording(track: Track, root: Path, subject: str, session: str) -> Path:
    layout = track.layout
    if not layout.calibrated:
        raise UserError("BIDS needs volts, not raw counts. Give --unit, or use --format csv.")
    path = mne_bids.BIDSPath(subject, session, "screening", root=root, datatype="eeg")
    if path.directory.exists():
        raise UserError(f"{path.directory} exists, and is kept. Give another --out.")
    signal, notes = track.filled()
    notes = as_text(notes, (), brief=True)
    signal *= 1e-6
    make_private(path.directory)
    quiet = warnings.catch_warnings(action="ignore")
    with _private_files(root), mne.use_log_level("error"), quiet:
        names = [cell(printable(name)) for name in layout.names]
        raw = mne.io.RawArray(signal, mne.create_info(names, layout.sfreq, "eeg"))
        raw.info["line_freq"] = layout.mains
        raw.info["bads"] = [raw.ch_names[layout.names.index(n)] for n in track.bad_electrodes]
        onsets, durations = [note.onset for note in notes], [note.duration for note in notes]
        texts = [cell(printable(note.text)) for note in notes]
        raw.set_annotations(mne.Annotations(onsets, durations, texts))
        written = mne_bids.write_raw_bids(raw, path, allow_preload=True, format="BrainVision")
        # mne-bids leaves only codes in the marker file, so a gap would not show without its TSV.
        escaped = [text.replace(",", r"\1") for text in texts]  # pybv does not
        raw.set_annotations(mne.Annotations(onsets, durations, escaped))
        raw.export(written.fpath, overwrite=True)
        sidecar = {
            "EEGReference": layout.reference or "n/a",
            "Manufacturer": layout.device or "n/a",
        }
        mne_bids.update_sidecar_json(written.copy().update(extension=".json"), sidecar)
    return written.fpath


@contextmanager
def _private_files(root: Path) -> Iterator[None]:
    """Make new files private through the umask, since mne-bids takes no file mode.

    Windows ignores that. There the participant's folder covers all but the new files in `root`.
    """
    before, present = os.umask(0o077), set(root.iterdir())
    try:
        yield
    finally:
        os.umask(before)
        for new in set(root.iterdir()) - present:
            restrict(new)


def _started(session: Path) -> Started | None:
    with suppress(UserError):  # a recording, or a folder that has lost its events
        events = read_events(session) if session.is_dir() else ()
        return next((event for event in events if isinstance(event, Started)), None)
    return None


def bids_label(code: str) -> str:
    """Turn a code into a BIDS label. An x separates digits, so P1-1 is not filed under P11."""
    return re.sub(_ILLEGAL, "", re.sub(rf"(?<=\d){_ILLEGAL}(?=\d)", "x", code.removeprefix("sub-")))
