"""The electrode check, which tells the operator which electrode to adjust, and why."""

import numpy as np
from scipy.signal.windows import tukey

from rtscreen.features.periodogram import Periodogram
from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import Layout
from rtscreen.stages.timeline import Contiguous
from rtscreen.values import Array

SECONDS = 4.0
FLAT_UV, MAINS_UV, MUSCLE_UV, NOISY_UV = 1.0, 30.0, 10.0, 60.0  # root mean square
MAINS_TIMES = 3.0  # as much as on the quieter electrodes
BLINK_UV = 100.0  # peak
BRIDGED = 0.005  # one minus the correlation of two electrodes
CLIPPED = 0.05  # of the samples, at one extreme value


def check_fit(samples: Array, layout: Layout) -> list[str | None]:
    """Name the fault of each electrode in a few seconds of raw samples, (samples, columns)."""
    signal = Picker(layout.eeg)(samples)
    count = signal.shape[1]
    top, bottom = signal.max(axis=1, keepdims=True), signal.min(axis=1, keepdims=True)
    clipped = np.maximum((signal == top).mean(axis=1), (signal == bottom).mean(axis=1)) > CLIPPED
    at_rail = np.maximum(top, -bottom)[:, 0] >= 0.999 * (layout.rail_uv or np.inf)

    ramp = np.linspace(-1, 1, count)
    signal = signal - np.outer(signal @ ramp / (ramp @ ramp), ramp)  # the linear trend
    taper = tukey(count, 0.25)  # flat in the middle, so blinks keep their size
    periodogram = Periodogram(layout.sfreq, count, taper=taper, top_hz=62)
    hz, spectra = periodogram.hz, periodogram.transform(signal)
    density = np.abs(spectra) ** 2

    def rms(low: float, high: float) -> Array:
        return np.sqrt(periodogram.band_powers(density, [(low, high)])[:, 0])

    to_uv = 256 / count / periodogram.taper.max()
    slow = np.abs(np.fft.irfft(spectra * ((hz >= 0.5) & (hz < 6)), 256)) * to_uv
    rhythms = spectra[:, (hz >= 4) & (hz < 40)]
    rhythms /= np.linalg.norm(rhythms, axis=1, keepdims=True) + 1e-12
    alike = (rhythms @ rhythms.conj().T).real - np.eye(len(rhythms))
    lines_hz = [layout.mains] if layout.mains else [50, 60]
    mains = np.max([rms(line - 1, line + 1) for line in lines_hz], axis=0)
    near_eyes = np.array([name.startswith(("Fp", "AF", "F7", "F8")) for name in layout.names])
    off = np.array([e.contact is not None and samples[-1, e.contact] == 0 for e in layout.eeg])
    peak, still, known = slow.max(axis=1), rms(1, 45) < FLAT_UV, layout.calibrated
    blinking = (peak > np.maximum(BLINK_UV, 8 * np.median(slow, axis=1))) & (peak < 10 * BLINK_UV)
    tests = {  # the first that holds is the one named
        "railed": at_rail | (clipped & (rms(1, 45) > NOISY_UV)),
        # Mains that all electrodes share costs no measure and no score, and no reseating cures it.
        "mains": known & (mains > MAINS_UV) & (mains > MAINS_TIMES * np.percentile(mains, 25)),
        "flat": still & ~off,
        "bridged": alike.max(axis=1) > 1 - BRIDGED,
        "blinks": known & near_eyes & ~off & blinking,
        "muscle": known & (rms(20, 45) > np.maximum(MUSCLE_UV, 1.2 * rms(4, 13))) & ~off,
        "poor contact": off | known & (np.hypot(rms(0.5, 7.5), rms(13, 45)) > NOISY_UV),
    }
    return [next((f for f, holds in tests.items() if holds[i]), None) for i in range(len(signal))]


class FitCheck:
    """Checks the latest four seconds of a stream, once a second."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._size = round(SECONDS * layout.sfreq)
        self._samples = np.empty((0, 0))
        self._next = self._checked = -1
        self.faults: list[str | None] | None = None  # None until there is enough signal

    def push(self, stretch: Contiguous) -> None:
        """Take more samples. The caller may skip stretches while nobody needs the check."""
        if stretch.first != self._next:
            self._samples, self.faults = stretch.samples[:0], None
        if len(stretch.samples):
            self._samples = np.vstack((self._samples, stretch.samples))[-self._size :]
            self._next = stretch.first + len(stretch.samples)
        if len(self._samples) == self._size and self._next - self._checked >= self._size / 4:
            self.faults, self._checked = check_fit(self._samples, self._layout), self._next
