"""ICA, the common average, the relative gate, and the papers' zero-phase path."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import signal

from rtscreen.errors import UserError
from rtscreen.stages import fast_ica as unmixing
from rtscreen.stages.common_average import CommonAverage
from rtscreen.stages.filter import BandPass
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.ica import Ica
from rtscreen.stages.timeline import Contiguous
from tests.support.signals import CAP, eeg, plain_layout

NAMES, SFREQ, BAND = CAP[:16], 128.0, BandPass(1.0, 45.0)
EYES = np.array([0, 1])


def settings(*stages, **fields):
    return GraphSettings(tuple((name,) for name in NAMES), SFREQ, 2.0, (BAND, *stages), **fields)


def windows_of(graph_settings, *segments, calibrated=True, **options):
    graph = Graph(graph_settings, plain_layout(NAMES, SFREQ, calibrated=calibrated), **options)
    stretches = (Contiguous(s, np.zeros(len(s)), 0, 0.0, True, (), None) for s in segments)
    return [window for stretch in stretches for window in graph.push(stretch)]


def joined(found):
    return np.hstack([window.signal for window in found])


def blinks(seconds):
    times = np.arange(round(seconds * SFREQ))[:, None] / SFREQ
    return 250 * np.exp(-(((times % 3.3 - 1) / 0.1) ** 2)) / np.array([1, 1.1, *range(3, 17)])


def centred(seconds=30):
    samples = eeg(seconds, NAMES, SFREQ).T
    return signal.sosfiltfilt(BAND.sections(SFREQ), samples)


def test_fast_ica_finds_the_sources_that_scikit_learns_does():
    from sklearn.decomposition import FastICA

    rng = np.random.default_rng(0)
    mixed = rng.standard_normal((6, 6)) @ rng.laplace(size=(6, 4000))
    mixed -= mixed.mean(axis=1, keepdims=True)
    theirs = FastICA(random_state=0, tol=1e-8).fit_transform(mixed.T).T
    matches = np.abs(np.corrcoef(unmixing.fast_ica(mixed, 6) @ mixed, theirs)[:6, 6:])
    np.testing.assert_allclose(matches.max(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("kind", ["eyes", "muscle", "pops"])
def test_each_kind_of_artefact_is_removed_and_the_rest_is_kept(kind):
    clean, rng = centred(), np.random.default_rng(0)
    times, artefact = np.arange(clean.shape[1]) / SFREQ, np.zeros_like(clean)
    if kind == "eyes":  # too many blinks for kurtosis to notice
        artefact += 120 * np.sin(np.pi * times) ** 30 / np.array([[1, 1.1, *range(3, 17)]]).T
    elif kind == "muscle":
        hiss = signal.sosfilt(BandPass(25, 45).sections(SFREQ), rng.standard_normal(len(times)))
        artefact[7] = 60 * hiss * np.sin(times) ** 2
    else:
        artefact[12] = 300 * np.exp(-(times % 7) * 20)
    projection = unmixing.cleaning(clean + artefact, SFREQ, EYES, 15, 6)
    assert np.trace(projection) == pytest.approx(15)
    assert (projection @ artefact).std() < 0.1 * artefact.std()
    assert (projection @ clean - clean).std() < 0.4 * clean.std()


def test_clean_signal_is_left_alone_and_at_most_six_components_go():
    clean = centred()
    np.testing.assert_array_equal(unmixing.cleaning(clean, SFREQ, EYES, 15, 6), np.eye(16))
    pops = 300 * (np.random.default_rng(0).uniform(size=clean.shape) < 0.003)
    assert np.trace(unmixing.cleaning(clean + pops, SFREQ, EYES, 15, 6)) == pytest.approx(10)


def test_on_real_eeg_the_last_bits_of_the_samples_do_not_change_the_projection(data):
    from rtscreen.files import open_recording

    for name in ("Subject00_1.edf", "Subject03_2.edf"):
        samples = open_recording(data / "eegmat" / name).contents.values(0, 15_000)[:, :16].T
        exact = signal.sosfilt(BAND.sections(125), signal.resample_poly(samples, 1, 4, axis=1))
        rounded = exact.astype(np.float32).astype(float)
        one, other = (unmixing.cleaning(x, 125, EYES, 15, 6) for x in (exact, rounded))
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_ica_learns_across_a_gap_from_sound_seconds_and_then_stays_fixed():
    first, second = (eeg(s, NAMES, SFREQ, seed=s) + blinks(s) for s in (20, 40))
    first[4 * 128 : 6 * 128 - 40, 5] += 3000 * np.sin(np.arange(216))  # an electrode off the head
    found = windows_of(settings(Ica()), first, second)
    learning = [bool(np.isnan(window.signal).any()) for window in found]
    assert learning == [True] * 16 + [False] * 14
    assert {window.reason for window in found[:16]} == {"settling", "calibrating"}
    assert {window.reason for window in found[16:]} == {None}
    before = windows_of(settings(), first, second)[16:]
    assert "amplitude" in {window.reason for window in before}
    _, residuals, *_ = np.linalg.lstsq(joined(before).T, joined(found[16:]).T)
    assert residuals.max() < 1e-12


def test_a_session_fits_elsewhere_and_screening_recalls_its_projection(tmp_path, monkeypatch):
    samples = eeg(34, NAMES, SFREQ) + blinks(34)
    expected = windows_of(settings(Ica()), samples)[-1].signal
    monkeypatch.delattr(unmixing, "cleaning")
    live = windows_of(settings(Ica()), samples, fitted_state=FittedState(tmp_path, writable=True))[
        -1
    ].signal
    np.testing.assert_allclose(live, expected, atol=1e-6)
    again = windows_of(settings(Ica()), samples, fitted_state=FittedState(tmp_path))[-1].signal
    np.testing.assert_array_equal(again, live)
    for other, gain in ((Ica(), 1.1), (Ica(most_removed=5), 1)):
        with pytest.raises(AttributeError, match="cleaning"):  # so it was not recalled
            windows_of(settings(other), gain * samples, fitted_state=FittedState(tmp_path))


def test_the_common_average_ignores_the_reference_and_does_not_hide_a_dead_electrode():
    samples, averaged = eeg(8, NAMES, SFREQ), settings(CommonAverage())
    found = joined(windows_of(averaged, samples - samples[:, 9:10] * 0.7))
    expected = joined(windows_of(settings(), samples - samples.mean(axis=1, keepdims=True)))
    np.testing.assert_allclose(found, expected, atol=1e-8)
    samples[:, 3] = 7
    assert windows_of(averaged, samples)[-1].faults == {"F3": "flat"}


@pytest.mark.parametrize("gain", [3, 5000])
def test_raw_counts_pass_a_relative_gate(gain):
    samples = eeg(16, NAMES, SFREQ)
    samples[8 * 128 + 100 : 8 * 128 + 120, 0] += 400 * np.hanning(20)
    samples[12 * 128 :, 2] = samples[12 * 128, 2]
    relative = settings(accepts_counts=True)
    found = windows_of(relative, 8e6 + gain * samples, calibrated=False)
    expected = ["settling", None, None, None, "amplitude", None, "flat", "flat"]
    assert [window.reason for window in found] == expected
    with pytest.raises(UserError, match="raw counts"):
        windows_of(replace(relative, accepts_counts=False), samples, calibrated=False)


def test_the_zero_phase_path_is_filtfilt_and_cleans_from_the_start():
    samples = eeg(20, NAMES, SFREQ)
    expected = signal.sosfiltfilt(BAND.sections(SFREQ), samples.T)
    found = joined(windows_of(settings(), samples, zero_phase=True))
    np.testing.assert_allclose(found[:, 640:-640], expected[:, 640:-640], atol=1e-3)
    cleaned = windows_of(settings(Ica()), samples + blinks(20), zero_phase=True)
    assert {window.reason for window in cleaned[1:]} == {None}
