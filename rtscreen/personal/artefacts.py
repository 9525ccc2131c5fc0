"""Whether two conditions differ in blinks or muscle, which a model would sooner learn than EEG."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from rtscreen.layout.header import Layout
from rtscreen.personal.examples import Trial
from rtscreen.stages.artefact_gate import ArtefactGate
from rtscreen.stages.graph import GraphSettings, SignalWindow
from rtscreen.values import Array

BLINK_SHARE = 0.25  # by which the shares of windows with a blink must differ
BLINK_REACH = 1.5  # the ratio of slow power between the conditions, where the blinks reach
BLINK_HZ, RHYTHM_HZ, MUSCLE_HZ = (1.0, 4.0), (4.0, 13.0), (30.0, 45.0)
TENSE, REACHED = 2.0, 1.25  # ratios of power between the conditions: at its centre, and its edge
TINY = 1e-12


class Artefacts(NamedTuple):
    """In what the conditions differ. Each part is empty where they do not."""

    blinks: tuple[str, ...]  # the electrodes that they reach
    blinked: frozenset[tuple[int, int]]  # the recording and the index of each window with one
    muscle: tuple[str, ...]

    @property
    def kinds(self) -> str:
        return " and ".join(["blinks"] * bool(self.blinks) + ["muscle"] * bool(self.muscle))

    def without_blinks(self, trials: Sequence[Trial]) -> list[Trial]:
        return [
            t._replace(windows=[w for w in t.windows if (t.recording, w.index) not in self.blinked])
            for t in trials
        ]


def differing_artefacts(trials: Sequence[Trial], graph: GraphSettings, layout: Layout) -> Artefacts:
    """Judge the raw signal of all windows, also of those that the gate refused."""
    trials = [t._replace(windows=list(filter(_unmarked, t.windows))) for t in trials]
    trials = [trial for trial in trials if trial.windows]
    if len({trial.label for trial in trials}) < 2:
        return Artefacts((), frozenset(), ())
    names = np.array(graph.names)
    labels = np.concatenate([[trial.label] * len(trial.windows) for trial in trials])
    keys = [(trial.recording, window.index) for trial in trials for window in trial.windows]
    windows = [window for trial in trials for window in trial.windows]

    powers = np.log([_powers(window.raw, layout.sfreq) for window in windows])
    slow, rhythms, fast = powers[labels == 1].mean(axis=0) - powers[labels == 0].mean(axis=0)
    tense = np.zeros(len(names), bool)
    for sign in (1, -1):  # a change of gain moves both bands, and one of rhythm only the slower
        if (np.minimum(sign * fast, sign * (fast - rhythms)) > np.log(TENSE)).any():
            tense |= sign * fast > np.log(REACHED)
    muscle = tuple(names[tense].tolist())

    blinks = _blinks(trials, graph.names, layout)
    blinked, counts = blinks.sum(axis=1) > 0, blinks.sum(axis=0)
    more = blinked[labels == 1].mean() - blinked[labels == 0].mean()
    if abs(more) < BLINK_SHARE:
        return Artefacts((), frozenset(), muscle)
    reached = (np.sign(more) * slow > np.log(BLINK_REACH)) | (counts >= 0.9 * counts.max())
    return Artefacts(tuple(names[reached].tolist()), frozenset(compress(keys, blinked)), muscle)


def _unmarked(window: SignalWindow) -> bool:
    return window.reason != "marked"


def _blinks(trials: Sequence[Trial], names: Sequence[str], layout: Layout) -> Array:
    """Return (windows, electrodes): where a blink shows."""
    gate, found = ArtefactGate(names, layout), []
    for trial in trials:
        gate.reset()
        level = trial.windows[0].raw[:, :1]  # an offset would ring in the gate's filter
        for window in trial.windows:
            kinds = zip(names, gate.faults(window.raw - level), strict=True)
            marked = {name for name, fault in window.faults.items() if fault == "marked"}
            found.append([kind == "blink" and name not in marked for name, kind in kinds])
    return np.array(found)


def _powers(raw: Array, sfreq: float) -> Array:
    """Return (3, electrodes): the power where blinks show, that of the rhythms, and muscle's."""
    hz = np.fft.rfftfreq(raw.shape[1], 1 / sfreq)
    spectra = np.fft.rfft((raw - raw.mean(axis=1, keepdims=True)) * np.hanning(raw.shape[1]))
    bands = (spectra[:, slice(*hz.searchsorted(band))] for band in (BLINK_HZ, RHYTHM_HZ, MUSCLE_HZ))
    return np.array([np.vecdot(band, band).real + TINY for band in bands])
