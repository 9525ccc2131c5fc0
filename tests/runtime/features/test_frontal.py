import mne
import numpy as np
import pytest
import torch
from scipy import fft, linalg

from rtscreen.features.descriptors import RIDGE
from rtscreen.features.extractor import BANDS
from rtscreen.features.frontal import Frontal, zscore
from rtscreen.features.morlet import FREQUENCIES, HOP
from tests.support.signals import FRONTAL, eeg

WINDOWS = eeg(6, sfreq=250.0).T.reshape(3, 3, 500).swapaxes(0, 1)
extract = Frontal().build(FRONTAL, 250.0, 500)


def test_the_z_score_keeps_asymmetry():
    scaled = zscore(WINDOWS * [[1], [1], [3]])
    np.testing.assert_allclose(scaled.std(axis=(1, 2)), 1)
    ratio = WINDOWS[:, 2].std(axis=1) / WINDOWS[:, 0].std(axis=1)
    np.testing.assert_allclose(scaled[:, 2].std(axis=1) / scaled[:, 0].std(axis=1), 3 * ratio)


@pytest.mark.parametrize(("hz", "seen"), [(1.3, False), (5.1, False), (15.2, True), (35.4, False)])
def test_a_band_hides_what_lies_outside_it(hz, seen):
    tone = WINDOWS.std(axis=2).mean() * np.sin(2 * np.pi * hz * np.arange(500) / 250 + 1)
    moves = []
    for band in (None, (7.5, 26.0)):
        features = Frontal(1000.0, band).build(FRONTAL, 250.0, 500)
        moved = features(WINDOWS + tone)["maps"] - features(WINDOWS)["maps"]
        moves.append(np.abs(moved[:, :, 10:22]).mean())  # 11 to 22 Hz
    assert (moves[1] > moves[0] / 4) == seen


@pytest.mark.parametrize("band", [(26, 8), (8, 9), (50, 70), (-1, 20), (np.nan, 20)])
def test_an_empty_band_is_refused(band):
    with pytest.raises(ValueError, match="band_hz"):
        Frontal(band_hz=band)


def test_maps_are_mnes():
    power = mne.time_frequency.tfr_array_morlet(
        zscore(WINDOWS), 250.0, FREQUENCIES, FREQUENCIES / 2, decim=HOP, output="power"
    )
    expected = torch.nn.functional.adaptive_avg_pool2d(torch.tensor(np.log1p(power)), (45, 32))
    np.testing.assert_allclose(extract(WINDOWS)["maps"], expected.numpy(), atol=1e-4)


def by_the_equations(window, low, high):
    """One band's 28 descriptors, with a time-domain signal wherever the paper has one."""
    hz = fft.rfftfreq(500, 1 / 250)
    band = (hz >= low) & (hz < high)
    left, middle, right = window
    signals = (left, middle, right, left - middle, right - middle, left - right)
    powers = [np.log1p(np.mean(np.abs(fft.rfft(x)[band]) ** 2)) for x in signals]
    sides = (powers[0] + powers[2]) / 2
    lateral, central = powers[2] - powers[0], powers[1] - sides
    asymmetry = [lateral, central, lateral / (2 * sides), central / (powers[1] + sides)]
    coupling = []
    for a, b in ((left, middle), (middle, right), (left, right)):
        a, b = fft.rfft(a)[band], fft.rfft(b)[band]
        rho = np.vdot(b, a) / (linalg.norm(a) * linalg.norm(b))
        locking = abs(np.mean(np.exp(1j * (np.angle(a) - np.angle(b)))))
        lag = (a * b.conj()).imag
        coupling.append([abs(rho), abs(rho.imag), locking, abs(lag.sum()) / np.abs(lag).sum()])
    covariance = np.cov(fft.irfft(fft.rfft(window) * band))
    logarithm = linalg.logm(3 * covariance / np.trace(covariance) + RIDGE * np.eye(3))
    return [*powers, *asymmetry, *np.transpose(coupling).ravel(), *logarithm[np.triu_indices(3)]]


@pytest.mark.filterwarnings("ignore:logm result")
def test_all_140_descriptors_follow_the_equations():
    expected = [
        np.transpose([by_the_equations(window, *edges) for edges in BANDS.values()]).ravel()
        for window in zscore(WINDOWS)
    ]
    assert np.shape(expected) == (3, 140)
    np.testing.assert_allclose(extract(WINDOWS)["descriptors"], expected, atol=1e-5)


def test_identical_electrodes_give_finite_features():
    assert all(np.isfinite(v).all() for v in extract(WINDOWS[:, [0, 0, 0]]).values())
