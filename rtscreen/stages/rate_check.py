"""Notices a stream whose timestamps contradict its declared sampling rate."""

from collections import deque
from statistics import median

SHARE = 0.015  # by which the rate may be off; cheap headsets' clocks are off by 1%
SLACK = 0.25  # seconds of jitter in any measured span
HISTORY = 30  # seconds


class RateCheck:
    """Times each nominal second of samples by its stamps."""

    def __init__(self, sfreq: float, *, counted: bool) -> None:
        self._sfreq = sfreq
        self._nominal = round(sfreq) / sfreq
        self._counted = counted
        self._whole: deque[float] = deque(maxlen=HISTORY)
        self._broken: deque[float] = deque(maxlen=HISTORY)  # the latest, while all had a break
        self._spoilt = False
        self._stamp: float | None = None
        self._wrong: float | None = None

    def spoil(self) -> None:
        """Note a break in the current second."""
        self._spoilt = True

    def tick(self, stamp: float) -> float | None:
        """Take the stamp that starts a second. Returns the measured rate if it is wrong."""
        if self._stamp is not None:
            (self._broken if self._spoilt else self._whole).append(
                (stamp - self._stamp) / self._nominal
            )
            if not self._spoilt:
                self._broken.clear()
        self._stamp, self._spoilt = stamp, False
        # Chunks stamped at the wrong rate break every second. With a counter, breaks are losses.
        spans = self._broken if len(self._broken) >= 4 and not self._counted else self._whole
        total, count = sum(spans), len(spans)
        excess = total - count
        off = count >= 3 and abs(excess) > SLACK + SHARE * count
        # A stall bends the total but not the median; a wrong rate bends both.
        if not (off and total > 0 and (median(spans) - 1) * excess > SHARE * abs(excess)):
            self._wrong = None
        elif self._wrong is None:
            self._wrong = self._sfreq * count / total
        return self._wrong
