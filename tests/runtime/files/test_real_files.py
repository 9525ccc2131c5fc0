"""Files as devices really write them. The true values come from an independent analysis."""

import mne
import numpy as np
import pytest

import rtscreen
from rtscreen import Overrides, UserError
from rtscreen.events import Window
from rtscreen.files import open_recording
from tests.support.cortex import EPOC
from tests.support.rigs import UNICORN_CAP
from tests.support.signals import of
from tests.support.sources import microvolts

MUSE = ("TP9", "AF7", "AF8", "TP10")
TRUTH = [  # sfreq, seconds, the EEG (or how many), a channel's RMS in µV, gaps
    ("nihon-kohden.EDF", 200, 29, 21, ("O1", 35.81), 0),
    ("sleep-mixed-rates.edf", 100, 300, ("Fpz-Cz", "Pz-Oz"), ("Pz-Oz", 5.09), 0),
    ("duplicate-labels.edf", 250, 10, ("F1", "F2", "F1"), ("F2", 7.51), 0),
    ("bci2000.edf", 160, 61, 64, ("O1", 71.34), 0),
    ("discontinuous.edf", 512, 12, 128, None, 1),
    ("unicorn-raw.bdf", 250, 73.924, UNICORN_CAP, ("Pz", 16.06), 0),
    ("unicorn-raw.csv", 250, 73.924, UNICORN_CAP, ("Pz", 16.06), 0),
    ("unicorn.xdf", 250, 115.084, UNICORN_CAP, None, 0),
    ("three-channel.bdf", 500, 10, ("C3", "C4", "Cz"), ("Cz", 2.62), 0),
    ("test.vhdr", 1000, 7.9, 26, ("O1", 23.81), 0),
    ("test.eeg", 1000, 7.9, 26, ("O1", 23.81), 0),
    ("muse.xdf", 256, 17.016, MUSE, ("AF7", 10.19), 0),
    ("muselsl.csv", 256, 120.047, MUSE, ("AF7", 4.51), 0),
    ("clock-resets.xdf", 100, 278.15, 8, None, 1),
    ("emotiv.csv", 128, 15.82, EPOC, ("O1", 7.88), 0),
    ("emotiv-no-contact.csv", 128, 30.898, EPOC, ("O1", 1.63), 0),
    ("emotiv.edf", 128, 100, EPOC, ("O1", 10.19), 0),
    ("grecorder.hdf5", 512, 48.727, ("#0", "#1"), ("#0", 18.55), 0),
    ("openbci.txt", 250, 89.96, 8, ("EXG Channel 6", 17.21), 0),
    ("brainflow-lossy.csv", 125, 60, 16, ("#5", 16.96), 546 + 387),
]


@pytest.fixture
def formats(data):
    return data / "formats"


@pytest.mark.parametrize(("name", "sfreq", "seconds", "eeg", "rms", "gaps"), TRUTH)
def test_a_file_gives_its_true_values_without_options(
    formats, name, sfreq, seconds, eeg, rms, gaps
):
    facts = rtscreen.inspect(formats / name)
    assert (facts.sfreq, facts.seconds) == (sfreq, pytest.approx(seconds, abs=0.001))
    assert eeg in (facts.eeg_channels, len(facts.eeg_channels))
    assert len(facts.gaps) == gaps
    if rms:
        assert facts.rms_uv[rms[0]] == pytest.approx(rms[1], abs=0.006)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("emotiv-motion.md.edf", "no EEG channel"),
        ("ecg-only.gdf", "no EEG channel"),
        ("empty-streams.xdf", "no EEG channel"),
        ("mind-monitor-1hz.csv", "no waveform.*Constant"),
        ("discontinuous.edf", "'n/a'.*--unit"),
    ],
)
def test_a_file_that_cannot_be_scored_is_refused(formats, name, words):
    with pytest.raises(UserError, match=words):
        open_recording(formats / name)


@pytest.mark.parametrize(
    ("name", "seconds"), [("discontinuous.edf", 43194), ("clock-resets.xdf", 274)]
)
def test_a_long_break_is_timed_and_no_time_is_negative(formats, name, seconds):
    (gap,) = rtscreen.inspect(formats / name).gaps
    assert gap.start > 0
    assert gap.seconds == pytest.approx(seconds, abs=1)


def test_losses_and_repeats_add_up_to_the_time_that_passed(formats):
    facts = rtscreen.inspect(formats / "brainflow-lossy.csv")
    assert {gap.cause for gap in facts.gaps} == {"lost", "repeated"}
    assert facts.seconds + sum(gap.seconds for gap in facts.gaps) == pytest.approx(82.6, abs=3)


@pytest.mark.parametrize(
    ("name", "channels", "faults"),
    [
        (
            "emotiv-no-contact.csv",
            "AF3=Fp1,F3=Fz,AF4=Fp2",
            {"Fp1": "no contact", "Fz": "no contact"},
        ),
        ("brainflow-lossy.csv", "1=Fp1,7=Fz,8=Fp2", {"Fp1": "flat", "Fz": "railed"}),
        ("unicorn.xdf", "C3=Fp1,C4=Fp2", {"Fz": "amplitude"}),
    ],
)
def test_bad_electrodes_are_unusable_each_with_its_reason(formats, model, name, channels, faults):
    overrides = Overrides(tuple(channels.split(",")))
    windows = of(Window, rtscreen.screen(formats / name, model, overrides=overrides))
    assert not any(window.usable for window in windows)
    assert faults.items() <= windows[-1].channels.items()


def test_mixed_rates_read_the_same_whole_and_in_pieces(formats):
    contents = open_recording(formats / "sleep-mixed-rates.edf").contents
    pieces = [contents.values(start, start + 750) for start in range(0, 30_000, 750)]
    np.testing.assert_array_equal(np.vstack(pieces), contents.values(0, 30_000))


def test_gdf_gives_mnes_values(formats):
    expected = mne.io.read_raw(formats / "ecg-only.gdf", verbose="error").get_data().T * 1e6
    np.testing.assert_allclose(microvolts(formats / "ecg-only.gdf", Overrides(("Cz",))), expected)
