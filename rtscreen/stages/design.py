"""Filters as second-order sections, equal to scipy.signal's designs.

Importing scipy.signal takes a third of the time of `screen`, and a quarter of a bed's memory.
"""

import numpy as np

from rtscreen.values import Array


def butterworth(order: int, low_hz: float, high_hz: float, sfreq: float) -> Array:
    """A band-pass: the analogue prototype, moved to the band, under the bilinear transform."""
    low, high = np.tan(np.pi * np.array([low_hz, high_hz]) / sfreq)
    width, centre = high - low, low * high
    moved = -np.exp(0.5j * np.pi * np.arange(1 + order % 2, order, 2) / order) * width / 2
    # The two poles that come of one stay together, so that no gain builds up between sections.
    poles = np.ravel(moved[:, None] + np.outer(np.sqrt(moved**2 - centre), (1, -1)))
    # Each section is width s / (s² + b s + c). An odd order adds that of the real pole.
    pairs = [(-2 * pole.real, abs(pole) ** 2) for pole in poles] + [(width, centre)] * (order % 2)
    rows = np.array([(width, 0, -width, 1 + b + c, 2 * (c - 1), 1 - b + c) for b, c in pairs])
    return rows / rows[:, 3:4]


def notch(hz: float, quality: float, sfreq: float) -> Array:
    angle = 2 * np.pi * hz / sfreq
    gain = 1 / (1 + np.tan(angle / quality / 2))
    middle = -2 * gain * np.cos(angle)
    return np.array([[gain, middle, gain, 1, middle, 2 * gain - 1]])
