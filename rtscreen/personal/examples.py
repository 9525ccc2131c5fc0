"""The windows of the labelled blocks, from the same signal path as a live session's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.files.bad_marks import placed
from rtscreen.files.recording import Recording
from rtscreen.personal.blocks import FEWEST_SECONDS, Annotation, Block, Contrast, find_blocks
from rtscreen.scoring.windows import recording_windows
from rtscreen.stages.graph import GraphSettings, SignalWindow
from rtscreen.stages.phases import OVERLAP

CHANGE_SECONDS = 2.0  # left out at a block's start, while the person reads the prompt and moves


class Labelled(NamedTuple):
    recording: Recording
    blocks: Sequence[Block]


class Trial(NamedTuple):
    """The windows of a block, or of several of one condition that follow each other."""

    recording: int
    label: int
    windows: list[SignalWindow]

    def usable(self) -> "Trial":
        return self._replace(windows=[window for window in self.windows if not window.reason])


def annotations_of(recording: Recording) -> list[Annotation]:
    """Return the markers on the windows' timeline, in order."""
    durations = recording.contents.durations
    found = placed(recording, recording.contents.markers)
    annotations = [Annotation(start, durations.get(m, 0.0), m.text) for m, start in found]
    return sorted(annotations, key=lambda each: each.start)


def labelled(recording: Recording, contrast: Contrast) -> Labelled:
    return Labelled(recording, find_blocks(annotations_of(recording), contrast))


def read_trials(sources: Sequence[Labelled], graph: GraphSettings) -> list[Trial]:
    """Return every window that lies within a block, usable or not."""
    trials = []
    for number, (recording, blocks) in enumerate(sources):
        found = [Trial(number, block.label, []) for block in blocks]
        firsts = np.array([block.start + CHANGE_SECONDS - OVERLAP for block in blocks])
        lasts = np.array([block.end - graph.seconds + OVERLAP for block in blocks])
        for _, windows in recording_windows(recording, graph) if blocks else ():
            for window, _ in windows:
                for at in np.flatnonzero((firsts <= window.start) & (window.start <= lasts))[:1]:
                    found[at].windows.append(window)
        trials += found
    return _joined([trial for trial in trials if trial.windows])


def clean_trials(trials: Sequence[Trial], seconds: float) -> list[Trial]:
    """Keep the usable windows, of `seconds` each, of the trials that have enough."""
    usable = (trial.usable() for trial in trials)
    return _joined([trial for trial in usable if len(trial.windows) * seconds >= FEWEST_SECONDS])


def _joined(trials: Sequence[Trial]) -> list[Trial]:
    """Join neighbours of one condition, since a model that saw one has nearly seen the other."""
    joined: list[Trial] = []
    for trial in trials:
        if joined and joined[-1][:2] == trial[:2]:
            trial = trial._replace(windows=joined.pop().windows + trial.windows)
        joined.append(trial)
    return joined
