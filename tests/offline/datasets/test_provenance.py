from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from rtscreen_offline.datasets.duplicates import fingerprint
from rtscreen_offline.datasets.provenance import fingerprints, recognises
from tests.support.cached import bare_take
from tests.support.signals import eeg


def print_of(signal):
    return fingerprint(signal, 0, 256.0)


def kept_of(*signals):
    recordings = (bare_take(f"P{i}", 0) for i in range(len(signals)))
    return fingerprints(
        replace(recording, info=structs.replace(recording.info, fingerprint=print_of(signal)))
        for recording, signal in zip(recordings, signals, strict=True)
    )


@pytest.mark.parametrize("hum_uv", [0, 3, 6, 6.5, 40])
def test_a_cut_and_rounded_copy_is_recognised_and_a_stranger_is_not(hum_uv):
    hum = hum_uv * np.sin(2 * np.pi * 50 * np.arange(120 * 256) / 256)
    people = [eeg(120, seed=seed)[:, 0] + hum for seed in range(6)]
    known = kept_of(*people[:3])
    copies = [np.round(signal[1001 : 1001 + 30 * 256], 2) * 1e-6 for signal in people]
    for signals in (people, copies):
        assert [recognises(known, print_of(s)) for s in signals] == [True] * 3 + [False] * 3


def test_they_hold_no_pattern_no_place_and_no_order_of_people():
    one, other = (eeg(60, seed=seed)[:, 0] for seed in (0, 1))
    known = kept_of(one, other)
    assert known == kept_of(other, one)
    assert not np.isin(np.frombuffer(print_of(one), "<u8"), np.frombuffer(known, "<u8")).any()
    assert len(known) < 2 * 60 * 16  # bytes: under two hashes to a second
