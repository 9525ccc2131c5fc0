import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtscreen.files import open_recording
from rtscreen.layout.chunk import Chunk, join
from rtscreen.sources.playback import play
from rtscreen.sources.source import Ended
from rtscreen.stages.timeline import Timeline
from tests.support.signals import eeg, plain_layout, stamped, write_xdf

CLEAN = stamped(eeg(3))


def stretches(chunk, size):
    parts = (chunk.part(i, i + size) for i in range(0, len(chunk.stamps), size))
    return list(Timeline(plain_layout()).runs(parts))


def spiked(at, by):
    stamps = CLEAN.stamps.copy()
    stamps[at] += by
    return Chunk(CLEAN.samples, stamps)


@pytest.mark.parametrize("by", [2e5, 2, -1000, np.nan, np.inf])
@pytest.mark.parametrize("at", [0, 1, 256, 399, 400, -1])
@pytest.mark.parametrize("size", [1, 100, 10**6])
def test_one_wild_stamp_is_mended(at, by, size):
    found = stretches(spiked(at, by), size)
    assert not any(stretch.breaks for stretch in found)
    np.testing.assert_allclose(np.concatenate([s.stamps for s in found]), CLEAN.stamps)
    np.testing.assert_array_equal(np.vstack([s.samples for s in found]), CLEAN.samples)


@given(size=st.integers(2, 500), at=st.lists(st.integers(395, 405), max_size=3))
def test_a_gap_among_wild_stamps_does_not_depend_on_chunking(size, at):
    chunk = spiked(at, 500.0)
    chunk = join([chunk.part(0, 400), chunk.part(528, None)])
    parted, whole = ([b for s in stretches(chunk, n) for b in s.breaks] for n in (size, 10**6))
    assert parted == whole != []


def test_playing_passes_on_no_wild_stamp(tmp_path):
    write_xdf(tmp_path / "a.xdf", spiked(400, 2e5))
    source, stamps = play(open_recording(tmp_path / "a.xdf"), speed=1000), []
    with pytest.raises(Ended):
        while True:
            stamps += list(chunk.stamps) if (chunk := source.read(1)) else []
    np.testing.assert_allclose(stamps, np.arange(768) / 256, atol=1e-9)
