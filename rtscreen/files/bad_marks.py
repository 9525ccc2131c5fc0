"""What is marked bad in a recording: by a review, stored beside it, or by its own annotations."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from rtscreen.atomic import write_whole
from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.stages.markers import MarkerTimes
from rtscreen.stages.timeline import Timeline

MARKS = ".marks.json"  # follows the recording's whole name
LEFT_OUT = "Left out, as marked bad"  # begins the notice
MARKED = "BAD_marked"
AUTOMATIC = "BAD_auto_"  # then an artefact's kind; not obeyed, since the detector finds it again
BAD_ELECTRODE = "rtscreen bad electrode: "  # not BAD_, for which MNE would drop every electrode
ON = "@@"  # MNE's sign between an annotation and its one channel
EXCERPTS, EXCERPT = 16, 256  # so many stretches of so many samples tie marks to their recording
_LASTING = re.compile(r"(.*) \(lasts (\d+(?:\.\d+)?) s\)", re.DOTALL)
_JOINED = re.compile(r"(?<=\d s\)); |; (?=BAD_|rtscreen)")  # a CSV row may hold several


class _Span(msgspec.Struct, forbid_unknown_fields=True):
    start: Annotated[float, msgspec.Meta(ge=0)]
    seconds: Annotated[float, msgspec.Meta(ge=0)]
    electrodes: tuple[str, ...] = ()  # none stands for all


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    recording: str | None  # its fingerprint; none while a session is still recording it
    sfreq: Annotated[float, msgspec.Meta(gt=0)]  # at which the times hold
    columns: dict[str, int]  # of the electrodes named below, as --channels may rename them
    bad_electrodes: list[str]
    spans: list[_Span]


def is_bad(text: str) -> bool:
    """Whether an annotation rejects its span, by MNE's convention."""
    return bool(re.match(r"(?i)bad(?![a-z])", text))


def lasting(text: str, seconds: float) -> str:
    """Put a duration into a marker's text, for a format that has no other place for it."""
    return f"{text} (lasts {seconds:.6f}".rstrip("0").rstrip(".") + " s)" if seconds else text


def with_marks(recording: Recording, stored: Path) -> Recording:
    """Fill in the bad spans. A review has seen the file's own annotations, so it outranks them."""
    markers, electrodes = [], []
    durations: dict[Marker, float] = {}
    for marker, seconds in _with_durations(recording.contents):
        if marker.text.startswith(BAD_ELECTRODE):
            electrodes.append(marker.text.removeprefix(BAD_ELECTRODE))
        elif not marker.text.startswith(AUTOMATIC):
            markers.append(marker)
            if seconds:
                durations[marker] = max(seconds, durations.get(marker, 0.0))
    contents = recording.contents = replace(
        recording.contents, markers=markers, durations=durations
    )
    if stored.exists():
        spans, origin = _load(recording, stored), "in review"
    else:
        spans = [BadSpan(0.0, math.inf, (n,)) for n in recording.layout.names if n in electrodes]
        spans, origin = spans + _annotated(recording), "in the file"
    notices = [f"{LEFT_OUT} {origin}: {described(spans)}."] if spans else []
    recording.contents = replace(contents, bad_spans=spans, notices=[*contents.notices, *notices])
    return recording


def _with_durations(contents: Contents) -> Iterator[tuple[Marker, float]]:
    for marker in contents.markers:
        for text in _JOINED.split(marker.text):
            stated = _LASTING.fullmatch(text)
            seconds = float(stated[2]) if stated else contents.durations.get(marker, 0.0)
            yield marker._replace(text=stated[1] if stated else text), seconds


def bad_electrodes(spans: Sequence[BadSpan]) -> list[str]:
    return [name for span in spans if math.isinf(span.seconds) for name in span.channels]


def described(spans: Sequence[BadSpan]) -> str:
    seconds = [span.seconds for span in spans if math.isfinite(span.seconds)]
    count = f"{len(seconds)} span{'s' * (len(seconds) > 1)} ({sum(seconds):.1f} s)"
    parts = [count] * bool(seconds) + bad_electrodes(spans)
    return ", ".join(parts) or "nothing"


def store_marks(recording: Recording, stored: Path, spans: Sequence[BadSpan]) -> None:
    store_marks_ahead(recording.layout, stored, spans, _fingerprint(recording))


def store_marks_ahead(
    layout: Layout, stored: Path, spans: Sequence[BadSpan], fingerprint: str | None = None
) -> None:
    """Store marks for samples that are yet to be recorded, so that a crash does not lose them."""
    named = {name for span in spans for name in span.channels}
    marks = _Stored(
        1,
        fingerprint,
        layout.sfreq,
        {e.name: e.column for e in layout.eeg if e.name in named},
        bad_electrodes(spans),
        [_Span(*span) for span in spans if math.isfinite(span.seconds)],
    )
    write_whole(stored, msgspec.json.format(msgspec.json.encode(marks)) + b"\n")


def _load(recording: Recording, stored: Path) -> list[BadSpan]:
    remedy = "Restore it, or delete it and review the recording again."
    try:
        marks = msgspec.json.decode(str(decode(stored.read_bytes())), type=_Stored)
    except msgspec.DecodeError as error:
        raise UserError(f"the marks in {stored} cannot be read: {error}. {remedy}") from error
    if marks.recording not in (None, _fingerprint(recording)):
        raise UserError(
            f"the marks in {stored} were made on other samples than the recording now holds. "
            "Move them to their own recording, or delete them and review this one."
        )
    by_column = {electrode.column: electrode.name for electrode in recording.layout.eeg}
    names = {name: name for name in recording.layout.names}
    names |= {name: by_column.get(column, "") for name, column in marks.columns.items()}
    scale = marks.sfreq / recording.layout.sfreq
    spans = []
    for span in [_Span(0.0, math.inf, (name,)) for name in marks.bad_electrodes] + marks.spans:
        if unknown := set(span.electrodes) - names.keys():
            raise UserError(f"{stored} names {min(unknown)}, which the recording lacks. {remedy}")
        channels = tuple(filter(None, (names[name] for name in span.electrodes)))
        if channels or not span.electrodes:
            spans.append(BadSpan(span.start * scale, span.seconds * scale, channels))
    return spans


def _fingerprint(recording: Recording) -> str:
    """Hash samples, not bytes, so that marks outlive the anonymising of a header."""
    contents = recording.contents
    digest = sha256(str(contents.samples).encode())
    for first in np.linspace(0, max(0, contents.samples - EXCERPT), EXCERPTS, dtype=int).tolist():
        values = contents.values(first, min(contents.samples, first + EXCERPT))
        digest.update(np.nan_to_num(values).astype("<f4").tobytes())
    return digest.hexdigest()


def _annotated(recording: Recording) -> list[BadSpan]:
    bad = [marker for marker in recording.contents.durations if is_bad(marker.text)]
    spans = []
    for marker, start in placed(recording, bad):
        name = marker.text.partition(ON)[2]
        channels = (name,) if name in recording.layout.names else ()
        spans.append(BadSpan(start, recording.contents.durations[marker], channels))
    return spans


def numbered(markers: Sequence[Marker]) -> list[Marker]:
    """Replace each text by the marker's index, by which it is known again on the timeline."""
    return [marker._replace(text=str(number)) for number, marker in enumerate(markers)]


def placed(recording: Recording, markers: Sequence[Marker]) -> list[tuple[Marker, float]]:
    """Give each marker its seconds from the first sample, as the events count them."""
    if not markers:
        return []
    times = MarkerTimes(recording.layout.sfreq, numbered(markers))
    stretches = Timeline(recording.layout).runs(recording.chunks())
    found = [*(mark for stretch in stretches for mark in times.push(stretch)), *times.finish()]
    return [(markers[int(number)], start) for start, number in found]
