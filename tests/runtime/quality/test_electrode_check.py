import numpy as np
import pytest
from msgspec.structs import replace
from scipy import signal

from rtscreen.files import open_recording
from rtscreen.quality.electrode_check import check_fit
from rtscreen.wording import FIT_ADVICE
from tests.support.signals import eeg, plain_layout

GOOD = eeg(4)
TIMES = np.arange(len(GOOD)) / 256
NOISE = np.random.default_rng(0).standard_normal(len(GOOD))


def band(low, high, microvolts):
    noise = signal.sosfiltfilt(signal.butter(2, (low, high), "band", fs=256, output="sos"), NOISE)
    return noise * microvolts / noise.std()


FAULTS = {
    "flat": np.full(len(GOOD), 12.0),
    "railed": (3000 * np.sin(2 * np.pi * TIMES)).clip(-2000, 2000),
    "mains": GOOD[:, 0] + 100 * np.sin(2 * np.pi * 60 * TIMES),
    "muscle": GOOD[:, 0] + band(20, 100, 40),
    "poor contact": GOOD[:, 0] + band(0.5, 8, 120),
    "blinks": GOOD[:, 0] + 250 * signal.windows.gaussian(len(GOOD), 18),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_electrode_and_its_fault_are_named(fault):
    samples = np.column_stack((FAULTS[fault], GOOD[:, 1:]))
    assert check_fit(samples, plain_layout()) == [fault, None, None]
    assert fault in FIT_ADVICE


def test_both_ends_of_a_bridge_are_named():
    samples = np.column_stack((GOOD[:, :2], GOOD[:, 1] + 0.3 * NOISE))
    assert check_fit(samples, plain_layout()) == [None, "bridged", "bridged"]


def test_the_headsets_own_contact_reading_counts():
    layout = plain_layout()
    layout = replace(layout, eeg=(replace(layout.eeg[0], contact=3), *layout.eeg[1:]))
    assert check_fit(np.column_stack((GOOD, 0 * TIMES)), layout) == ["poor contact", None, None]


def test_a_large_offset_that_drifts_is_no_fault():
    assert check_fit(GOOD + 1.2e5 - 900 * TIMES[:, None], plain_layout()) == [None] * 3


def test_real_resting_eeg_passes(data):
    faults = []
    for file in sorted((data / "eegmat").glob("*_1.edf"))[:6]:
        recording = open_recording(file)
        faults += check_fit(next(recording.chunks()).samples[5000:7000], recording.layout)
    assert faults.count(None) > 0.95 * len(faults)
