"""The tapered spectrum, against scipy's and against a tone of known power."""

import numpy as np
import pytest
from scipy import signal

from rtscreen.features.periodogram import Periodogram


@pytest.mark.parametrize("samples", [255, 256])
@pytest.mark.parametrize("remove_mean", [True, False])
@pytest.mark.parametrize("taper", [None, np.hamming])
def test_the_density_is_scipys(samples, remove_mean, taper):
    segments = np.random.default_rng(0).normal(3, 10, (2, 3, samples))
    window = taper(samples) if taper else None
    periodogram = Periodogram(128.0, samples, taper=window, remove_mean=remove_mean)
    detrend = "constant" if remove_mean else False
    hz, expected = signal.periodogram(segments, 128, window if taper else "hann", detrend=detrend)
    np.testing.assert_allclose(periodogram.hz, hz)
    np.testing.assert_allclose(periodogram.density(segments), expected)


def test_a_tones_power_is_half_its_squared_amplitude_and_lies_in_its_band():
    tone = 20 * np.sin(2 * np.pi * 10.2 * np.arange(1000, dtype=np.float32) / 250)
    periodogram = Periodogram(250.0, 1000, top_hz=45)
    powers = periodogram.band_powers(periodogram.density(tone), [(4, 8), (8, 13), (13, 30)])
    assert (periodogram.hz[-1], powers.dtype) == (45, np.float32)
    np.testing.assert_allclose(powers, [0, 200, 0], atol=0.01)
