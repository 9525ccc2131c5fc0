"""The frequencies that a recording holds, given its rate and its own filters."""

from typing import NamedTuple

import numpy as np

from rtscreen.measures.segments import HZ
from rtscreen.values import Array

PASSED = 0.39  # of the rate: the resampler is flat up to there
CLIFF = 10.0  # a fall in power, within half an octave, that no brain gives
_TOPS = np.arange(13, 46)
_AT = (_TOPS[:, None] - 1.5 < HZ) & (_TOPS[:, None] >= HZ)
_BELOW = (0.5 * _TOPS[:, None] <= HZ) & (0.7 * _TOPS[:, None] >= HZ)


class Bandwidth(NamedTuple):
    low_hz: float
    high_hz: float
    fit_hz: float  # up to here the spectrum's slope is the signal's own
    cause: str  # of the upper limit

    def lacks(self, low_hz: float, high_hz: float) -> str | None:
        """Say why this band cannot be measured, if it cannot."""
        if high_hz > self.high_hz:
            return f"{self.cause} leaves too little above {self.high_hz:.0f} Hz"
        if low_hz < self.low_hz:
            return f"the recording's own filter leaves too little below {self.low_hz:.0f} Hz"
        return None


def bandwidth(sfreq: float, spectra: Array) -> Bandwidth:
    """Judge the spectra of the clean electrodes, (electrodes, bins)."""
    spectrum, top = np.exp(np.log(spectra).mean(axis=0)), PASSED * sfreq
    slow = spectrum[(HZ >= 2.5) & (HZ <= 4)].min()
    low = 2.0 if spectrum[HZ == 1][0] < slow / 4 else 0.0
    fallen = CLIFF * (_AT @ spectrum) / _AT.sum(axis=1) < np.where(_BELOW, spectrum, np.inf).min(1)
    lasting = fallen & np.append(fallen[1:], True) & np.append(fallen[2:], [True, True])
    if len(cliffs := _TOPS[lasting & (top >= _TOPS)]):
        return Bandwidth(low, cliffs[0] - 1.0, 0.8 * cliffs[0], "the recording's own filter")
    return Bandwidth(low, top, top, f"a rate of {sfreq:g} samples a second")
