"""A recording as MNE's Raw."""

from pathlib import Path

import mne

from rtscreen.exporting.continuous import Track
from rtscreen.files import open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides


def to_raw(session: str | Path, *, overrides: Overrides = NO_OVERRIDES) -> mne.io.RawArray:
    """Return a session's or a file's unfiltered EEG, on the time axis of its events.

    Phases, markers, gaps and rejected spans are its annotations, and electrodes that were marked
    bad are in `info["bads"]`. Raw counts, which have no volts, are channels of the type `misc`.
    """
    return as_raw(Track(open_recording(session, overrides)))


def as_raw(track: Track) -> mne.io.RawArray:
    layout = track.layout
    signal, notes = track.filled()
    if layout.calibrated:
        signal *= 1e-6
    with mne.use_log_level("error"):
        kind = "eeg" if layout.calibrated else "misc"
        raw = mne.io.RawArray(signal, mne.create_info(list(track.names), layout.sfreq, kind))
        raw.info["line_freq"], raw.info["bads"] = layout.mains, track.bad_electrodes
        if notes:
            onsets, durations, texts, channels = zip(*notes, strict=True)
            raw.set_annotations(mne.Annotations(onsets, durations, texts, ch_names=channels))
    return raw
