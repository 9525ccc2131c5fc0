"""Notices a signal whose size cannot be EEG in its stated unit."""

import numpy as np

from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import Layout
from rtscreen.values import Array

SECONDS = 3  # judged at a time
TOO_SMALL, LARGE, TOO_LARGE = 0.1, 2e3, 1e6  # µV; an electrode off the head can reach the second


class AmplitudeCheck:
    """Looks at the signal until a stretch of it is plausible."""

    def __init__(self, layout: Layout) -> None:
        self._pick = Picker(layout.eeg)
        self._second = round(layout.sfreq)
        self._rest = np.empty((len(layout.eeg), 0))
        self._passed = not layout.calibrated
        self.complaint: str | None = None
        self.certain = False

    def push(self, samples: Array) -> None:
        size = SECONDS * self._second
        while len(samples) and not (self._passed or self.certain):
            wanted = size - self._rest.shape[1]
            self._rest = np.hstack((self._rest, self._pick(samples[:wanted])))
            samples = samples[wanted:]
            if self._rest.shape[1] == size:
                self._judge(self._rest.reshape(-1, self._second))
                self._rest = self._rest[:, :0]

    def _judge(self, seconds: Array) -> None:
        moving = seconds[np.ptp(seconds, axis=1) > 0]
        if not len(moving):
            return
        spreads = moving.std(axis=1)
        spread = float(np.median(spreads))
        self._passed = bool(((spreads >= TOO_SMALL) & (spreads <= LARGE)).mean() >= 0.25)
        self.certain = not self._passed and not TOO_SMALL <= spread <= TOO_LARGE
        doubt = "" if self.certain else "Either the electrodes have no contact, or the "
        complaint = (
            f"In its stated unit the signal varies by {spread:.2g} µV, where EEG varies by 2 "
            f"to 200. {doubt or 'The '}unit is wrong: give the true one with --unit (uV, mV or V)."
        )
        self.complaint = None if self._passed else complaint
