"""Turns a channel of trigger codes into annotations."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rtscreen.files.discontinuities import JOINED, Annotation
from rtscreen.values import Array

TRIGGER_LABEL = re.compile(r"status|trig(ger)?s?|sti ?\d+|stim|markers?|events?", re.IGNORECASE)
MAX_CHANGES_PER_SECOND = 50  # a channel that changes more often holds a signal, not codes
_CODE, _UNWIRED, _RESUMED = 0xFFFF, 0xFF00, 1 << 16  # bits of BioSemi's Status


class Steps(NamedTuple):
    """A channel as the times at which it takes a new value, from its first sample on."""

    onsets: Array
    codes: Array

    def changes(self, mask: int = -1) -> "Steps":
        codes = self.codes & mask
        changed = np.diff(codes, prepend=codes[:1] - 1) != 0
        return Steps(self.onsets[changed], codes[changed])


def steps(blocks: Iterable[Array], sfreq: float) -> Steps | None:
    """Return a channel's steps, or None if it is too restless to hold codes."""
    found, first, count = [Steps(np.zeros(0), np.zeros(0, int))], 0, 0
    for block in blocks:
        codes = np.rint(np.nan_to_num(block, posinf=0, neginf=0)).astype(np.int64)
        found.append(Steps((first + np.arange(len(block))) / sfreq, codes).changes())
        first, count = first + len(block), count + len(found[-1].codes)
        if count > 100 + MAX_CHANGES_PER_SECOND * first / sfreq:
            return None
    return Steps(*map(np.concatenate, zip(*found, strict=True))).changes()


def triggers(channel: Steps, text: str | None = None) -> list[Annotation]:
    """Return an annotation wherever the channel takes a code other than 0."""
    first = 0 if (channel.codes == 0).any() else 1  # else it starts at its resting level
    return [
        Annotation(onset, 0.0, text or str(code))
        for onset, code in zip(*(row[first:].tolist() for row in channel), strict=True)
        if code
    ]


def biosemi_status(status: Steps) -> list[Annotation]:
    """Return the triggers, and a join wherever the recording was resumed."""
    unwired = (status.codes & _UNWIRED == _UNWIRED).all()  # inputs without a cable read high
    joins = triggers(status.changes(_RESUMED), JOINED)
    return joins + triggers(status.changes(_CODE ^ _UNWIRED if unwired else _CODE))


def restless(label: str) -> str:
    return f"The channel {label} changes too often to hold triggers, so it gave no markers."
