import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.layout.header import Counter, Validity
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.stages.timeline import Timeline
from tests.support.signals import eeg, plain_layout, stamped

SIGNAL = eeg(40)
CLEAN = stamped(SIGNAL)
COUNTED = stamped(np.column_stack((SIGNAL, np.arange(len(SIGNAL)) % 256)))
COUNTING = plain_layout(counter=Counter(3, 256))


def runs(chunk, layout=None, size=100):
    parts = (chunk.part(i, i + size) for i in range(0, len(chunk.stamps), size))
    found = list(Timeline(layout or plain_layout()).runs(parts))
    assert sum(len(stretch.samples) for stretch in found) == len(chunk.stamps), (
        "every sample is kept"
    )
    return found


def breaks(*arguments, **options):
    found = [b for stretch in runs(*arguments, **options) for b in stretch.breaks]
    return [(round(b.start, 3), round(b.seconds, 3), b.cause) for b in found]


def without(chunk, start, count):
    return join([chunk.part(0, start), chunk.part(start + count, None)])


def restamped(chunk, stamps):
    return Chunk(chunk.samples, np.asarray(stamps, float))


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("origin", [0, 1.8e9])
def test_a_gap_is_timed_on_any_clock(origin, scale):
    chunk = without(CLEAN, 2560, 128)
    chunk = restamped(chunk, (chunk.stamps + origin) * scale)
    assert breaks(chunk) == [(10.0, 0.5, "lost")]
    assert [stretch.start for stretch in runs(chunk) if stretch.fresh] == pytest.approx(
        [0, 10.5], abs=1e-3
    )


@pytest.mark.parametrize(
    "stamps",
    [
        CLEAN.stamps.round(2),
        CLEAN.stamps[63::64].repeat(64),
        CLEAN.stamps + np.random.default_rng(0).normal(0, 0.01, 320).repeat(32),
        np.arange(len(SIGNAL)) / 256.5,
    ],
    ids=["rounded", "bursts", "jitter", "a fast clock"],
)
def test_untidy_stamps_are_no_gap(stamps):
    found = runs(restamped(CLEAN, stamps))
    assert not any(stretch.breaks or stretch.wrong_sfreq for stretch in found)


def test_a_loss_shows_among_bursts():
    chunk = without(restamped(CLEAN, CLEAN.stamps[63::64].repeat(64)), 2560, 64)
    assert [(start, cause) for start, _, cause in breaks(chunk)] == [(10.0, "lost")]


def test_a_stall_with_late_stamps_is_one_break_and_no_wrong_rate():
    stamps = CLEAN.stamps.copy()
    stamps[5120:6400] = stamps[6400]
    assert len(breaks(restamped(CLEAN, stamps))) == 1
    assert not any(stretch.wrong_sfreq for stretch in runs(restamped(CLEAN, stamps)))


def test_time_goes_on_when_the_clock_steps_back():
    chunk = restamped(CLEAN, CLEAN.stamps - 900 * (np.arange(len(SIGNAL)) >= 2560))
    assert breaks(chunk) == [(10.0, 0.0, "clock")]
    assert np.all(np.diff([stretch.start for stretch in runs(chunk)]) > 0)


@pytest.mark.parametrize(("chunk", "layout"), [(CLEAN, None), (COUNTED, COUNTING)])
def test_a_chunk_sent_twice_is_reported(chunk, layout):
    twice = join([chunk.part(0, 2560), chunk.part(2552, None)])
    assert breaks(twice, layout) == [(10.0, 0.0, "repeated")]


@pytest.mark.parametrize("lost", [1, 200, 256, 700])
def test_a_counter_times_any_loss(lost):
    assert breaks(without(COUNTED, 2560, lost), COUNTING) == [(10.0, round(lost / 256, 3), "lost")]


def test_a_counter_outranks_stamps():
    late = restamped(COUNTED, COUNTED.stamps + 0.5 * (np.arange(len(SIGNAL)) >= 2560))
    assert breaks(late, COUNTING) == []


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_invalid_value_is_one_break_and_never_passes(value):
    samples = SIGNAL.copy()
    samples[2560:2688, 1] = value
    assert breaks(stamped(samples)) == [(10.0, 0.5, "invalid")]
    assert all(np.isfinite(stretch.samples).all() for stretch in runs(stamped(samples)))


def test_samples_that_the_device_made_up_are_a_loss():
    flags = np.ones(len(SIGNAL))
    flags[-128:] = 0
    layout = plain_layout(validity=Validity(3))
    assert breaks(stamped(np.column_stack((SIGNAL, flags))), layout) == [(39.5, 0.5, "invalid")]


@pytest.mark.parametrize("declared", [128.0, 250.0, 500.0])
def test_a_wrong_rate_is_measured(declared):
    assert runs(CLEAN, plain_layout(sfreq=declared))[-1].wrong_sfreq == pytest.approx(256, abs=1)


def test_a_wrong_rate_is_measured_where_lsl_dates_chunks_back_by_it():
    stamps = CLEAN.stamps[63::64, None] - np.arange(63, -1, -1) / 128
    last = runs(restamped(CLEAN, stamps.ravel()), plain_layout(sfreq=128.0))[-1]
    assert last.wrong_sfreq == pytest.approx(256, abs=1)


@given(size=st.integers(3, 3000), places=st.lists(st.integers(1, 9000), min_size=3, max_size=3))
def test_breaks_do_not_depend_on_chunking(size, places):
    chunk = without(stamped(SIGNAL.copy()), places[0], 40)
    chunk = join([chunk.part(0, places[1]), chunk.part(max(0, places[1] - 9), None)])
    chunk.samples[places[2], 0] = np.nan
    assert breaks(chunk, size=size) == breaks(chunk, size=10**6) != []


def test_a_marker_that_comes_after_the_last_samples_keeps_its_time():
    chunk, layout = stamped(eeg(10)), plain_layout()
    watch = SignalEvents(layout, scoring=False)
    for stretch in Timeline(layout).runs([chunk]):
        list(watch.push(stretch))
    watch.expect(Marker(chunk.stamps[6 * 256], "late"))
    assert [mark.start for mark in watch.finish()] == [pytest.approx(6)]
