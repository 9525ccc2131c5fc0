"""Restores the gaps in files that store their samples end to end although time jumped."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rtscreen.files.recording import Contents
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Header
from rtscreen.stages.timeline import TOLERANCE
from rtscreen.stages.wild_stamps import WildStamps
from rtscreen.values import Array

FILLED, JOINED = "BAD_ACQ_SKIP", "EDGE boundary"  # MNE's words for a filled gap, and a join
UNSTATED_GAP = 0.25  # seconds given to a join of unknown length; enough to count as a break
_JOINS = re.compile(r"(EDGE )?boundary|New Segment/?")


class Annotation(NamedTuple):
    onset: float  # seconds from the first sample, without the gaps
    duration: float
    text: str


def piecewise(firsts: Array, starts: Array, sfreq: float) -> Callable[[int, int], Array]:
    """Return a function giving the stamps of pieces that begin at `firsts`, at times `starts`."""

    def stamps(start: int, stop: int) -> Array:
        samples = np.arange(start, stop)
        piece = firsts.searchsorted(samples, "right") - 1
        return starts[piece] + (samples - firsts[piece]) / sfreq

    return stamps


def tamed(stamps: Array, sfreq: float) -> Array:
    """Return a whole recording's stamps, with the wild ones mended as a session would."""
    chunks = WildStamps(sfreq, 1.0, TOLERANCE).mended([Chunk(stamps[:, None], stamps)])
    return np.concatenate([chunk.stamps for chunk in chunks])


def pauses(segments: Sequence[tuple[int, float | None]], sfreq: float) -> list[Annotation]:
    """Return the joins between segments, each given as its first sample and its clock's seconds."""
    joins = []
    ordered = sorted(segments, key=lambda segment: segment[0])
    for (before, began), (first, resumed) in pairwise([(0, None), *ordered]):
        timed = began is not None and resumed is not None
        lost = (resumed or 0) - (began or 0) - (first - before) / sfreq if timed else 0.0
        joins.append(Annotation(first / sfreq, max(0.0, lost), JOINED))
    return joins


def is_break(text: str) -> bool:
    return text == FILLED or bool(_JOINS.fullmatch(text))


def outside(count: int) -> list[str]:
    return [f"Markers left out, for lying outside the recording: {count}."] if count else []


def annotated(
    header: Header,
    samples: int,
    values: Callable[[int, int], Array],
    annotations: Sequence[Annotation],
    notices: Sequence[str] = (),
) -> Contents:
    """Apply annotations: filled gaps become NaN, boundaries breaks, and the rest markers."""
    sfreq = header.sfreq or 1.0
    filled, marks, gaps = [], [], {0: 0.0}
    inside = [n for n in annotations if -n.duration - 1 / sfreq <= n.onset <= samples / sfreq]
    notices = [*notices, *outside(len(annotations) - len(inside))]
    for at, span, text in sorted(inside, key=lambda note: note[:2]):
        onset, duration = max(0.0, at), max(0.0, span + min(0.0, at))
        first = round(onset * sfreq)
        if text == FILLED:
            filled.append((first, first + round(duration * sfreq)))
        elif _JOINS.fullmatch(text):
            if 1 < first < samples:  # EEGLAB's duration is what was cut out
                gaps[first] = max(UNSTATED_GAP, duration, gaps.get(first, 0.0))
        elif text != "BAD boundary":
            marks.append(Annotation(onset, duration, text))
    if filled and filled[-1][1] >= samples:  # padding up to a whole record
        samples = max(0, filled.pop()[0])
    spans = np.array(filled, int).reshape(-1, 2)

    def emptied(start: int, stop: int) -> Array:
        block = values(start, stop)
        for low, high in spans[(spans[:, 1] > start) & (spans[:, 0] < stop)] - start:
            block[max(0, low) : high] = np.nan
        return block

    firsts = np.array(sorted(gaps))
    delays = np.cumsum([gaps[first] for first in firsts])

    def delay(onset: float) -> float:
        return float(delays[firsts.searchsorted(round(onset * sfreq), "right") - 1])

    return marked(
        Contents(
            header,
            samples,
            emptied if filled else values,
            piecewise(firsts, firsts / sfreq + delays, sfreq) if len(gaps) > 1 else None,
            notices=notices,
        ),
        [note._replace(onset=note.onset + delay(note.onset)) for note in marks],
    )


def marked(contents: Contents, notes: Sequence[Annotation]) -> Contents:
    """Add annotations, whose onsets are on the samples' clock, as markers with their durations."""
    markers = [Marker(note.onset, note.text) for note in notes]
    durations = {m: n.duration for m, n in zip(markers, notes, strict=True) if n.duration > 0}
    return replace(contents, markers=markers, durations=durations)
