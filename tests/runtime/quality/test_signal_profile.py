"""The check on a set-up's signal sees the amplifier."""

import mne
import numpy as np
import pytest
from scipy import signal

from rtscreen.quality.signal_profile import STATISTICS, SignalProfile, ranges_of, unlike
from rtscreen.stages.graph import Graph
from rtscreen.stages.timeline import Timeline
from tests.support.signals import FRONTAL, eeg, plain_layout, stamped


def cuts_of(settings, samples, sfreq, size=10**6, **fields):
    layout, whole = plain_layout(sfreq=sfreq, **fields), stamped(samples, sfreq)
    graph, chunks = Graph(settings, layout), range(0, len(samples), size)
    stretches = Timeline(layout).runs(whole.part(first, first + size) for first in chunks)
    return [window for stretch in stretches for window in graph.push(stretch)]


def statistics_of(settings, samples, sfreq, **fields):
    profile = SignalProfile(settings)
    for window in cuts_of(settings, samples, sfreq, **fields):
        if window.reason is None:
            profile.add(window)
    return profile.statistics()


@pytest.mark.parametrize("sfreq", [128.0, 250.0, 256.0, 333.3, 1000.0])
def test_windows_carry_their_raw_samples_however_they_were_chunked(model, sfreq):
    samples = np.random.default_rng(0).normal(0, 10, (round(9 * sfreq), 3))
    whole = cuts_of(model.manifest.graph, samples, sfreq)
    assert len(whole) == 4
    np.testing.assert_array_equal(
        np.hstack([c.raw for c in whole]), samples[: whole[-1].last + 1].T
    )
    for size in (7, 700):
        for one, other in zip(
            whole, cuts_of(model.manifest.graph, samples, sfreq, size), strict=True
        ):
            np.testing.assert_array_equal(one.raw, other.raw)


@pytest.mark.parametrize(("sfreq", "counts"), [(128.0, False), (256.0, True), (500.0, False)])
@pytest.mark.parametrize(
    ("hz", "kind", "words"), [(48, "low", "above 50 Hz"), (1.5, "high", "below 1 Hz")]
)
def test_another_amplifiers_filter_is_seen(model, sfreq, counts, hz, kind, words):
    def statistics(seed, sos=None):
        samples = eeg(50, sfreq=sfreq, seed=seed)
        samples = samples if sos is None else signal.sosfilt(sos, samples, 0)
        samples = np.round(45 * samples) + 4e6 if counts else samples
        return statistics_of(model.manifest.graph, samples, sfreq, calibrated=not counts)

    ranges = ranges_of(np.vstack([statistics(seed) for seed in range(8)]))
    assert unlike(statistics(20), ranges) is None
    filtered = statistics(20, signal.butter(8, hz, kind, fs=sfreq, output="sos"))
    assert words in unlike(filtered, ranges)


def test_a_trait_without_a_range_is_not_judged(model):
    statistics = statistics_of(model.manifest.graph, eeg(50), 256.0)
    ranges = ranges_of(statistics)
    statistics[:, list(STATISTICS).index("floor")] += 5
    assert unlike(statistics, ranges)
    del ranges["floor"]
    assert unlike(statistics, ranges) is None


def test_another_laboratory_is_turned_away_under_the_setups_labels_and_rate(data, model, tmp_path):
    (setup,), caught = model.manifest.setups, 0
    for file in (data / "eegmat").glob("*_1.edf"):
        raw = mne.io.read_raw(file, verbose="error").pick([f"EEG {name}" for name in FRONTAL])
        samples = raw.load_data(verbose="error").resample(256, verbose="error").get_data().T * 1e6
        caught += bool(
            unlike(statistics_of(model.manifest.graph, samples, 256.0), setup.signal_ranges)
        )
    assert caught >= 22
