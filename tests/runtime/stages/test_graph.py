import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from rtscreen.errors import UserError
from rtscreen.layout.chunk import join
from rtscreen.stages.filter import BandPass, Filter
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.resample import HALF_WIDTH, Resampler
from rtscreen.stages.timeline import Timeline
from tests.support.signals import FRONTAL, eeg, plain_layout, stamped

SETTINGS = GraphSettings(tuple((name,) for name in FRONTAL), 250.0, 2.0, (BandPass(0.5, 45.0),))
RATES = [128.0, 250.0, 250.5, 256.0, 511.97, 1200.0]


def windows_of(chunk, sfreq=256.0, edges=(), **fields):
    layout = plain_layout(sfreq=sfreq, **fields)
    edges = [0, *sorted(edges), len(chunk.stamps)]
    graph = Graph(SETTINGS, layout)
    stretches = Timeline(layout).runs(map(chunk.part, edges[:-1], edges[1:]))
    return [window for stretch in stretches for window in graph.push(stretch)]


def assert_same(found, expected):
    bare = {"signal": None, "raw": None}
    assert [c._replace(**bare) for c in found] == [c._replace(**bare) for c in expected]
    assert all(np.array_equal(a.raw, b.raw) for a, b in zip(found, expected, strict=True))
    np.testing.assert_allclose([c.signal for c in found], [c.signal for c in expected], atol=1e-9)


@given(sfreq=st.sampled_from(RATES), edges=st.lists(st.floats(0, 1), max_size=60))
def test_any_chunking_gives_the_same_windows(sfreq, edges):
    whole = stamped(eeg(14, sfreq=sfreq), sfreq)
    chunk = join([whole.part(0, round(6.5 * sfreq)), whole.part(round(7 * sfreq), None)])
    expected = windows_of(chunk, sfreq)
    assert len(expected) == 6
    assert_same(windows_of(chunk, sfreq, [int(e * len(chunk.stamps)) for e in edges]), expected)


def test_one_sample_at_a_time_gives_the_same_windows():
    chunk = stamped(eeg(5))
    assert_same(windows_of(chunk, edges=range(len(chunk.stamps))), windows_of(chunk))


@given(
    sfreq=st.sampled_from(RATES),
    seconds=st.floats(2.1, 9.9),
    value=st.sampled_from([1e5, np.nan, 0.0]),
    shift=st.sampled_from([0.0, 3.0, -50.0]),
)
def test_later_samples_change_no_earlier_window(sfreq, seconds, value, shift):
    chunk, changed = (stamped(eeg(10, sfreq=sfreq), sfreq) for _ in range(2))
    first = int(seconds * sfreq)
    changed.samples[first:] = value
    changed.stamps[first:] += shift
    before = [window for window in windows_of(chunk, sfreq) if window.last < first]
    assert before
    assert_same(windows_of(changed, sfreq)[: len(before)], before)


@pytest.mark.parametrize("sfreq", RATES)
def test_resampling_keeps_a_rhythm_and_leaves_drift_smooth(sfreq):
    def wave(times):
        return 20 * np.sin(2 * np.pi * 40 * times) + 1000 * times

    out = Resampler(sfreq, 250.0).push(2e5 + wave(np.arange(int(4 * sfreq))[None] / sfreq))[0]
    delay = 0 if sfreq == 250 else HALF_WIDTH / min(sfreq, 250)
    np.testing.assert_allclose(out[50:], wave(np.arange(50, len(out)) / 250 - delay), atol=0.05)


def test_resampling_does_not_fold_high_frequencies_into_the_band():
    tone = 100 * np.sin(2 * np.pi * 240 * np.arange(4800) / 1200)
    assert np.abs(Resampler(1200.0, 250.0).push(tone[None])[0, 50:]).max() < 0.05


@pytest.mark.parametrize(("up", "down"), [(125, 128), (125, 64), (5, 24), (1, 4), (997, 1001)])
def test_resampling_is_scipys_in_any_pieces(up, down):
    samples = np.random.default_rng(0).normal(size=(3, 4000))
    slower = max(up, down)
    kernel = signal.firwin(2 * HALF_WIDTH * slower + 1, 1 / slower, window=("kaiser", 7.0))
    kernel /= [kernel[tap % up :: up].sum() for tap in range(len(kernel))]
    expected = signal.upfirdn(kernel, samples - samples[:, :1], up, down)
    resampler = Resampler(250 * down / up, 250.0)
    found = np.hstack([resampler.push(p) for p in np.hsplit(samples, [1, 2, 2, 130, 1500])])
    np.testing.assert_allclose(found, expected[:, : -(-4000 * up // down)], atol=1e-12)


@pytest.mark.parametrize(
    ("sfreq", "low", "high", "order"),
    [(128, 4, 45, 4), (250, 8, 13, 1), (2000, 1, 45, 5), (5000, 0.1, 45, 4), (250, 0.05, 100, 16)],
)
def test_the_band_pass_and_notches_are_scipys(sfreq, low, high, order):
    samples = np.random.default_rng(0).normal(0, 20, (2, 20001)) + np.linspace(0, 1e3, 20001)
    notches = [signal.tf2sos(*signal.iirnotch(hz, 20, sfreq)) for hz in (50, 60)]
    band = signal.butter(order, (low, high), "band", fs=sfreq, output="sos")
    found = Filter(BandPass(low, high, order).sections(sfreq), 2).push(samples)
    expected = signal.sosfilt(np.vstack((band, *notches)), samples)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("samples", [2, 100, 5000])
def test_filtering_both_ways_is_scipys(samples):
    band, raw = BandPass(0.5, 45.0), eeg(20, sfreq=250.0)[:samples].T + 2e5
    expected = signal.sosfiltfilt(band.sections(250.0), raw, padlen=min(1500, samples - 1))
    np.testing.assert_allclose(band.whole(raw, FRONTAL, 250.0), expected, atol=1e-5)


def test_the_filter_is_scipys_started_in_its_steady_state():
    samples = eeg(6, sfreq=250.0) + 2e5
    sections = SETTINGS.stages[0].sections(250.0)
    state = signal.sosfilt_zi(sections)[:, None] * samples[0][:, None]
    expected, _ = signal.sosfilt(sections, samples.T, zi=state)
    found = np.hstack([window.signal for window in windows_of(stamped(samples, 250.0), 250.0)])
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("mains", [50, 60])
def test_mains_is_removed(mains):
    samples = eeg(8)
    hum = 300 * np.sin(2 * np.pi * mains * np.arange(len(samples)) / 256)[:, None]
    found, expected = windows_of(stamped(samples + hum))[-1], windows_of(stamped(samples))[-1]
    np.testing.assert_allclose(found.signal, expected.signal, atol=0.5)


def test_no_window_spans_a_gap_or_a_nan_and_windows_recover():
    whole = stamped(eeg(24))
    whole.samples[17 * 256 - 1, 0] = np.nan
    found = windows_of(join([whole.part(0, 7 * 256), whole.part(8 * 256, None)]))
    assert [round(window.start, 6) for window in found] == [0, 2, 4, 8, 10, 12, 14, 17, 19, 21]
    assert [round(c.start) for c in found if c.reason] == [0, 8, 17]
    assert {window.reason for window in found} == {None, "settling", "gap"}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda x: x + 400 * signal.windows.gaussian(len(x), 15), "amplitude"),
        (lambda x: np.where(np.arange(len(x)) > 250, x[250], x), "flat"),
        (lambda x: np.full_like(x, -187_500), "railed"),
    ],
)
def test_the_gate_names_the_electrode_and_the_fault(change, fault):
    samples = eeg(6)
    samples[1024:, 1] = change(samples[1024:, 1])
    _, good, bad = windows_of(stamped(samples), rail_uv=187_500.0)
    assert (good.reason, bad.reason, bad.faults) == (None, fault, {"Fz": fault})


def test_a_rate_too_low_for_the_band_is_refused():
    with pytest.raises(UserError, match="more than 90 Hz"):
        Graph(SETTINGS, plain_layout(sfreq=80.0))
