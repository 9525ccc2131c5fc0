"""Looking at a recording in MNE's browser, and keeping what is marked bad there."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import mne

from rtscreen.errors import UserError
from rtscreen.escaping import printable
from rtscreen.exporting.annotations import Note
from rtscreen.exporting.continuous import INVALID, Track
from rtscreen.exporting.mne_raw import as_raw
from rtscreen.files import marks_path, open_recording
from rtscreen.files.bad_marks import AUTOMATIC, described, is_bad, store_marks
from rtscreen.files.discontinuities import FILLED
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.header import NO_OVERRIDES, Overrides

LABEL = "BAD_"  # it sorts first, so the browser starts with it chosen
HIGH_PASS_HZ = 0.5  # of the drawing alone, or drift would run the traces into each other
HOW = (
    "Click an electrode's name to mark it bad, or good again. Press a, then drag to mark a span, "
    "or right-click one to remove it. Close the window to keep the marks."
)


class Review(NamedTuple):
    marks: Path | None  # where they are stored; None if there is no such file
    bad_spans: list[BadSpan]


def review(
    session: str | Path,
    *,
    overrides: Overrides = NO_OVERRIDES,
    tell: Callable[[str], object] = lambda _: None,
) -> Review:
    """Show a session or a file until its window is closed, then store the marks beside it."""
    recording, stored = open_recording(session, overrides), marks_path(session)
    if not os.access(stored.parent, os.W_OK):
        raise UserError(
            f"marks are kept beside the recording, and {stored.parent} is read-only. Review a copy."
        )
    _require_display()
    raw = as_raw(Track(recording))
    raw.annotations.rename({text: _label(text) for text in raw.annotations.description})
    for message in (*recording.contents.notices, HOW):
        tell(message)
    shown, bad = _notes(raw), set(raw.info["bads"])
    spans = list(recording.contents.bad_spans)
    try:
        _browse(raw, Path(session).name)
    finally:  # Ctrl-C keeps the marks too
        left = _notes(raw)
        ours = {n for n in shown if n.text.startswith(AUTOMATIC) or n.text in (FILLED, INVALID)}
        marked = {note for note in left - ours if is_bad(note.text) and note.duration}
        before = {note for note in shown - ours if is_bad(note.text) and note.duration}
        if marked != before or set(raw.info["bads"]) != bad:
            names = dict(zip(raw.ch_names, recording.layout.names, strict=True))
            spans = [BadSpan(0.0, math.inf, (names[name],)) for name in raw.info["bads"]]
            spans += [
                BadSpan(note.onset, note.duration, tuple(names[name] for name in note.channels))
                for note in sorted(marked)
            ]
            store_marks(recording, stored, spans)
            tell(f"Marked bad: {described(spans)}. Stored in {stored}.")
        else:
            tell(f"The marks are unchanged: {described(spans)}.")
    if ours - left:
        tell("rtscreen's own rejections still hold where you removed them: it finds them afresh.")
    if any(not is_bad(note.text) for note in shown ^ left):
        tell("Changes to phases and markers are not kept: only labels that begin with BAD_ are.")
    return Review(stored if stored.exists() else None, spans)


def _label(text: str) -> str:
    """Make a marker sort after `LABEL`, and keep matplotlib from reading its $ as mathematics."""
    text = printable(text).replace("$", r"\$")
    return text if is_bad(text) or text > LABEL else f"marker {text}"


def _notes(raw: mne.io.BaseRaw) -> set[Note]:
    found = raw.annotations
    parts = found.onset.tolist(), found.duration.tolist(), found.description, found.ch_names
    return {
        Note(round(onset, 6), round(duration, 6), str(text), tuple(map(str, channels)))
        for onset, duration, text, channels in zip(*parts, strict=True)
    }


def _require_display() -> None:
    from matplotlib import pyplot
    from matplotlib.backends.registry import backend_registry

    try:
        pyplot.switch_backend(backend := pyplot.get_backend())
        _, toolkit = backend_registry.resolve_backend(backend)
    except ImportError:
        toolkit = None
    if toolkit is None:
        raise UserError(
            "review opens a window, and there is no display, or Python has no Tk (python3-tk). "
            "Run it on a desktop or through `ssh -X`; `rtscreen report` needs neither."
        )


def _browse(raw: mne.io.BaseRaw, name: str) -> None:
    from matplotlib import pyplot

    with mne.use_log_level("error"), mne.viz.use_browser_backend("matplotlib"):
        title = f"rtscreen review: {printable(name)}"
        raw.annotations.append(0, 0, LABEL)  # the browser offers only labels that are in use
        figure = raw.plot(
            title=title,
            scalings={"eeg": 50e-6, "misc": "auto"},
            highpass=HIGH_PASS_HZ,
            annotation_colors={
                text: "goldenrod"
                for text in raw.annotations.description
                if text.startswith(AUTOMATIC)
            },
            show=False,
        )
        try:
            pyplot.show(block=True)
        finally:
            raw.info["bads"] = figure.mne.info["bads"]
            pyplot.close(figure)
