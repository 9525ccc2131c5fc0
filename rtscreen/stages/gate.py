"""The artefact gate: which electrodes of a filtered window cannot be trusted, and why."""

from collections import deque
from typing import Annotated

import numpy as np
from msgspec import Meta

from rtscreen.values import Array, Value

FAULTS = (None, "flat", "amplitude")
TYPICAL_RMS_UV = 10.0
REMEMBERED = 150  # windows
_QUARTERS = np.arange(4)


class Gate(Value, frozen=True):
    max_peak_uv: float = 150.0
    max_rms_uv: float = 50.0
    min_rms_uv: float = 1.0
    min_slope_uv_per_s: float = 12.5  # in any quarter of the window: a lead that drops out
    bad_share: Annotated[float, Meta(ge=0, lt=0.5)] = 0.0  # of the electrodes, in a usable window
    artefacts: bool = False  # whether blinks, muscle, movement and pops count, whatever their size

    def faults(self, windows: Array, sfreq: float, mixed: Array | None = None) -> Array:
        """Judge (windows, electrodes, samples) in µV. Returns (windows, electrodes) into FAULTS.

        Where stages mix the electrodes, flatness is judged before them, and amplitude on `mixed`.
        """
        samples = windows.shape[2]
        power = np.vecdot(windows, windows) / samples
        steps = windows[..., 1:] - windows[..., :-1]
        np.abs(steps, out=steps)
        quarters = np.add.reduceat(steps, _QUARTERS * (samples // 4), axis=2)
        still = quarters.min(axis=2) < self.min_slope_uv_per_s * samples / 4 / sfreq
        flat = still | (power < self.min_rms_uv**2)
        if mixed is not None:
            windows, power = mixed, np.vecdot(mixed, mixed) / samples
        peak = np.abs(windows).max(axis=2)
        fits = (power <= self.max_rms_uv**2) & (peak <= self.max_peak_uv)
        return np.where(flat, 1, 2 * ~fits)


OPEN = Gate(np.inf, np.inf, 0.0, 0.0)  # passes everything


class CountScale:
    """Scales raw counts for the gate, by taking the median window so far to be 10 µV RMS."""

    def __init__(self) -> None:
        self._sizes: deque[float] = deque(maxlen=REMEMBERED)

    def uv_per_unit(self, windows: Array) -> Array:
        """Return the microvolts that one count stands for in each window, as (windows, 1, 1)."""
        uv_per_unit = np.zeros((len(windows), 1, 1))
        for row, size in enumerate(np.median(windows.std(axis=2), axis=1)):
            if size >= 0.5:  # less than a count is a dead input
                self._sizes.append(size)
                uv_per_unit[row] = TYPICAL_RMS_UV / np.median(self._sizes)
        return uv_per_unit
