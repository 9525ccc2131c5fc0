import numpy as np
import pytest

from rtscreen.layout.chunk import Chunk, join
from rtscreen.layout.header import Counter
from rtscreen.stages.timeline import Timeline
from rtscreen_drivers.clock import Clock
from tests.support.signals import plain_layout
from tests.support.sources import breaks

LAYOUT = plain_layout(["Cz"], 250.0, counter=Counter(1, 256))


def stamp(numbers, burst=5, sfreq=250.0, layout=LAYOUT, resumed_at=None, counts=None):
    """Samples that are taken at `sfreq` and handed over a burst at a time."""
    clock, rows = Clock(layout), np.c_[numbers, (numbers if counts is None else counts) % 256]
    parts = np.split(rows, np.flatnonzero(np.diff(numbers // burst)) + 1)
    return [
        Chunk(part, clock.stamps(part, part[-1, 0] / sfreq, resumed=part[0, 0] == resumed_at))
        for part in parts
    ]


@pytest.mark.parametrize("burst", [10, 120])
@pytest.mark.parametrize("sfreq", [248.0, 250.0, 252.0])
def test_stamps_follow_a_drifting_device_evenly(burst, sfreq):
    chunks = stamp(np.arange(15_000), burst, sfreq)
    stamps = join(chunks).stamps
    np.testing.assert_allclose(np.diff(stamps), 1 / sfreq, rtol=0.02)
    assert stamps[-1] == pytest.approx(14_999 / sfreq, abs=0.01)
    assert not breaks(LAYOUT, chunks)


@pytest.mark.parametrize("burst", [5, 120])
@pytest.mark.parametrize("lost", [1, 100, 140, 250, 256, 300, 1000])
def test_a_loss_of_any_length_is_timed(burst, lost):
    chunks = stamp(np.r_[:700, 700 + lost : 3000], burst)
    assert breaks(LAYOUT, chunks) == [(pytest.approx(2.8), pytest.approx(lost / 250), "lost")]
    assert np.diff(join(chunks).stamps).max() == pytest.approx((lost + 1) / 250, rel=0.02)


@pytest.mark.parametrize("first_count", [0, 188, 189])  # 188 follows on, by chance
@pytest.mark.parametrize("layout", [LAYOUT, plain_layout(["Cz"], 250.0)])
def test_a_reconnection_is_a_break_whatever_the_counter_does(first_count, layout):
    numbers, counts = np.r_[:700, 1600:2300], np.r_[:700, first_count : first_count + 700]
    (found,) = breaks(layout, stamp(numbers, layout=layout, resumed_at=1600, counts=counts))
    assert found.seconds == pytest.approx(3.6, abs=0.6)


@pytest.mark.parametrize("sfreq", [125.0, 500.0])
def test_a_wrong_rate_is_not_hidden(sfreq):
    stretches = list(Timeline(LAYOUT).runs(stamp(np.arange(5000), sfreq=sfreq)))
    assert stretches[-1].wrong_sfreq == pytest.approx(sfreq, rel=0.15)
