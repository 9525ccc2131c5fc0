"""What every emulated device shares: a signal that says which sample and channel it is."""

import threading
import time

import numpy as np

STEP_UV = 4.5e6 / 24 / (2**23 - 1)  # one count of a Cyton


def counts(numbers, channels):
    """(samples, channels): the sample's number, on an offset of either sign for each channel."""
    places = np.arange(channels)
    return np.asarray(numbers)[:, None] + 50_000 * places * (-1) ** places


def numbers_of(microvolts):
    """Which samples these are. Fails unless every channel is on its own column, in µV."""
    numbers = np.rint(microvolts[:, 0] / STEP_UV).astype(int)
    expected = counts(numbers, microvolts.shape[1]) * STEP_UV
    np.testing.assert_allclose(microvolts, expected, atol=0.005, rtol=0)
    return numbers


class Ticker:
    """Numbers samples in real time, and leaves out those that a test wants lost."""

    def __init__(self, sfreq):
        self._sfreq, self._start, self._next = sfreq, time.monotonic(), 0
        self.to_lose = 0
        self.frozen = threading.Event()

    def due(self):
        time.sleep(0.02)
        first, self._next = self._next, int((time.monotonic() - self._start) * self._sfreq)
        lost = min(self.to_lose, self._next - first)
        self.to_lose -= lost
        return range(self._next if self.frozen.is_set() else first + lost, self._next)
