"""A recording's markers, phases and rejected spans, as annotations on the events' clock."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rtscreen.events import Artefact
from rtscreen.files.bad_marks import AUTOMATIC, BAD_ELECTRODE, MARKED, ON, bad_electrodes, is_bad
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.measures.eyes import EyePhases, eyes_in
from rtscreen.stages.phases import is_planned

MOSTLY = 0.5  # of the recording


class Note(NamedTuple):
    onset: float
    duration: float
    text: str
    channels: tuple[str, ...] = ()  # none stands for all


def with_phase_durations(markers: Sequence[Note], end: float) -> list[Note]:
    """Let each phase last until the next."""
    notes = sorted(markers, key=lambda note: note.onset)
    planned = [at for at, note in enumerate(notes) if is_planned(note.text)]
    turns = planned or [at for at, note in enumerate(notes) if eyes_in(note.text)]
    for at, following in pairwise([*turns, len(notes)]):
        note, phases = notes[at], EyePhases()
        phases.mark(note.onset, note.text)
        if not note.duration and (planned or any(phases.named)):  # not "eyes closed end"
            until = notes[following].onset if following < len(notes) else end
            notes[at] = note._replace(duration=until - note.onset)
    return notes


def with_bad_spans(markers: Sequence[Note], spans: Sequence[BadSpan], end: float) -> list[Note]:
    """Put the spans in force in place of the file's own. One that is unchanged keeps its name."""
    own = [note for note in markers if note.duration and is_bad(note.text)]
    names = {(round(n.onset, 3), round(n.duration, 3)): n.text.partition(ON)[0] for n in own}
    return [note for note in markers if not (note.duration and is_bad(note.text))] + [
        Note(
            start,
            min(max(seconds, 1e-3), end - start),
            names.get((round(start, 3), round(seconds, 3)), MARKED),
            channels,
        )
        for start, seconds, channels in spans
        if math.isfinite(seconds) and start < end
    ]


def rejections(
    artefacts: Sequence[Artefact], spans: Sequence[BadSpan], names: Sequence[str], end: float
) -> list[Note]:
    """Return the detector's spans, less those of electrodes that are bad most of the time.

    MNE drops a BAD_ span from every electrode, so one dead electrode would cost it all the signal.
    """
    timed = [artefact for artefact in artefacts if artefact.kind != "line"]
    lost: Counter[str] = Counter()
    for artefact in timed:
        for name in artefact.channels:
            lost[name] += artefact.seconds  # type: ignore[assignment]
    mostly = [name for name in names if lost[name] > MOSTLY * end]
    notes = [Note(0.0, 0.0, f"{AUTOMATIC}electrode {name}") for name in mostly]
    good = set(names) - {*mostly, *bad_electrodes(spans)}
    for artefact in timed:
        if channels := tuple(name for name in artefact.channels if name in good):
            seconds, text = min(artefact.seconds, end - artefact.start), AUTOMATIC + artefact.kind
            notes += [Note(artefact.start, seconds, text, channels * (len(channels) < len(good)))]
    return notes


def as_text(notes: Sequence[Note], bad: Sequence[str], *, brief: bool = False) -> list[Note]:
    """Name electrodes in the text, as MNE does in EDF. A `brief` list does so only for marks."""
    named = [Note(0.0, 0.0, BAD_ELECTRODE + name) for name in bad]
    for onset, duration, text, channels in notes:
        plain = not channels or (brief and text.startswith(AUTOMATIC))
        texts = [text] if plain else [text + ON + name for name in channels]
        named += [Note(onset, duration, each) for each in texts]
    return sorted(named, key=lambda note: note.onset)
