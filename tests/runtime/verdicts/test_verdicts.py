import mne
import numpy as np
import pytest
from scipy import signal

import rtscreen
from rtscreen.bundle.calibration import Calibration
from rtscreen.bundle.manifest import Target
from rtscreen.verdicts.predictive_values import predictive_values
from rtscreen.verdicts.verdict import interval, judge
from tests.support.signals import eeg, write_edf

TIMES = np.arange(80 * 256)[:, None] / 256
WHITE = np.random.default_rng(0).standard_normal((len(TIMES), 4))
DRIFTING = signal.lfilter([0.3], [1, -0.95], WHITE, axis=0)
HUM = np.sin(2 * np.pi * 50 * TIMES)
NO_EEG = {
    "a headset on a desk": 10 * DRIFTING[:, :3] + 80 * HUM,
    "white noise": 20 * WHITE[:, :3],
    "shared white noise": 8 * WHITE[:, :3] + 20 * WHITE[:, 3:],
    "a sine": 20 * np.sin(2 * np.pi * 10 * TIMES + [0, 0.3, 0.6]),
    "a sine in noise": 20 * np.sin(2 * np.pi * 10.2 * TIMES + [0, 0.3, 0.6]) + 3 * WHITE[:, :3],
    "mains hum": 200 * HUM + 5 * WHITE[:, :3],
    "all bridged": eeg(80)[:, :1] + 0.2 * WHITE[:, :3],
    "two bridged": eeg(80)[:, [0, 1, 0]] + 0.5 * WHITE[:, :3],
}
PLAIN = Calibration(1.0, 0.0, 0.5, (0.4, 0.7), "balanced")


def verdict(file, model):
    ears = rtscreen.Overrides(reference="linked ears")
    return (
        list(rtscreen.screen(file, model, setup="mumtaz2016", overrides=ears))[-1]
        .targets["depression"]
        .verdict
    )


@pytest.mark.parametrize("kind", NO_EEG)
def test_what_is_no_eeg_gets_no_verdict_on_a_declared_setup(tmp_path, model, kind):
    file = write_edf(tmp_path / "a.edf", NO_EEG[kind])
    assert verdict(file, model) in ("unvalidated", "insufficient_signal")


def test_a_bridge_in_real_eeg_takes_the_verdict_away(data, model, tmp_path):
    raw = mne.io.read_raw(data / "mumtaz2016" / "MDD S1 EC.edf", verbose="error")
    real = raw.get_data(["EEG Fp1-LE", "EEG Fz-LE", "EEG Fp2-LE"]).T * 1e6
    assert verdict(write_edf(tmp_path / "a.edf", real), model) == "positive"
    real[len(real) // 2 :, 1] = real[len(real) // 2 :, 0]
    assert verdict(write_edf(tmp_path / "b.edf", real), model) == "unvalidated"


def test_another_laboratorys_healthy_volunteers_get_no_positive(data, model):
    found = {verdict(file, model) for file in (data / "eegmat").glob("*_1.edf")}
    assert found == {"unvalidated"}


@pytest.mark.parametrize(
    ("level", "windows", "expected"),
    [
        (0.9, 40, "positive"),
        (0.1, 40, "negative"),
        (0.6, 40, "inconclusive"),
        (0.71, 40, "inconclusive"),
        (0.9, 29, "insufficient_signal"),
    ],
)
def test_a_verdict_needs_enough_signal_and_a_clear_margin(level, windows, expected):
    scores = level + np.linspace(-0.05, 0.05, windows)
    assert judge(Target("x"), scores, 2.0, PLAIN, None).verdict == expected


def test_the_interval_covers_the_mean_of_correlated_windows():
    noise = np.random.default_rng(1).standard_normal((400, 150))
    sessions = 0.5 + 0.03 * signal.lfilter([1], [1, -0.7], noise)
    covered = np.mean([low < 0.5 < high for low, high in (interval(s, 2.0) for s in sessions)])
    naive = np.mean(np.abs(sessions.mean(axis=1) - 0.5) < 1.96 * sessions.std(axis=1) / 150**0.5)
    assert covered > 0.9 > 0.7 > naive


def test_predictive_values_follow_bayes():
    cases, controls = (
        {"positive": 8000, "negative": 1000, "inconclusive": 1000},
        {"positive": 1000, "negative": 9000},
    )
    calibration = Calibration(1.0, 0.0, 0.5, (0.5, 0.5), "balanced", cases, controls)
    ppv, npv = predictive_values(calibration, 0.1)
    assert (ppv.value, npv.value) == pytest.approx((8 / 17, 81 / 82), abs=1e-3)
    assert ppv.value - 0.03 < ppv.at_least < ppv.value
