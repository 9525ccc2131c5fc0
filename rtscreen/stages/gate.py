"""The artefact gate: which electrodes of a filtered window cannot be trusted, and why."""

import numpy as np

from rtscreen.values import Array, Value

FAULTS = (None, "flat", "amplitude")


class Gate(Value, frozen=True):
    max_peak_uv: float = 150.0
    max_rms_uv: float = 50.0
    min_rms_uv: float = 1.0
    min_slope_uv_per_s: float = 12.5  # in any quarter of the window: a lead that drops out

    def faults(self, windows: Array, sfreq: float) -> Array:
        """(windows, electrodes, samples) in µV to (windows, electrodes) positions in FAULTS."""
        samples = windows.shape[2]
        power = np.vecdot(windows, windows) / samples
        steps = np.abs(windows[..., 1:] - windows[..., :-1])
        quarters = np.add.reduceat(steps, np.arange(4) * (samples // 4), axis=2)
        still = quarters.min(axis=2) < self.min_slope_uv_per_s * samples / 4 / sfreq
        fits = (power <= self.max_rms_uv**2) & (np.abs(windows).max(axis=2) <= self.max_peak_uv)
        return np.where(still | (power < self.min_rms_uv**2), 1, 2 * ~fits)
