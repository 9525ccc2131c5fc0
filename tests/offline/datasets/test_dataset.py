import numpy as np
import pytest
from msgspec.structs import replace

from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.signals import eeg, write_edf

RECIPE = load_recipe("depression")


def kept(folder, *recordings):
    recordings += ((eeg(20, seed=8), 0), (eeg(20, seed=9), 1))  # so that both classes remain
    entries = tuple(
        Entry(write_edf(folder / f"{i}.edf", samples), str(i), (label,))
        for i, (samples, label) in enumerate(recordings)
    )
    return [found.entry.participant for found in prepare(Cohort("c", entries), RECIPE).recordings][
        :-2
    ]


def test_a_cut_and_rescaled_copy_is_kept_out(tmp_path):
    copy = 1.1 * eeg(60)[1001 : 1001 + 40 * 256]
    assert kept(tmp_path, (eeg(60), 0), (eeg(60, seed=1), 0), (copy, 0)) == ["0", "1"]


def test_copies_with_different_labels_are_both_kept_out(tmp_path):
    assert kept(tmp_path, (eeg(20), 0), (eeg(20, seed=1), 0), (eeg(20), 1)) == ["1"]


def test_shared_mains_hum_makes_no_duplicates(tmp_path):
    hum = 500 * np.sin(2 * np.pi * 50 * np.arange(5120) / 256)[:, None]
    assert kept(tmp_path, *((eeg(20, seed=seed) + hum, 0) for seed in (0, 1, 0))) == ["0", "1"]


@pytest.mark.parametrize("hum_uv", [6, 6.5, 40])
def test_hum_makes_no_duplicates_and_hides_no_cut_copy(tmp_path, hum_uv):
    hum = hum_uv * np.sin(2 * np.pi * 50 * np.arange(300 * 256) / 256)[:, None]
    people = [(eeg(300, seed=seed) + hum, 0) for seed in range(4)]
    assert kept(tmp_path, *people, (people[0][0][1001 : 1001 + 100 * 256], 0)) == [
        "0",
        "1",
        "2",
        "3",
    ]


def test_mumtaz2016s_two_pairs_are_found(data):
    dataset = prepare(load_cohort(data / "mumtaz2016", ("depression",)), RECIPE)
    assert len(dataset.recordings) == 54
    assert dataset.left_out == (
        "H S30 EC.edf holds the same signal as H S27 EC.edf.",
        "MDD S34 EC.edf holds the same signal as MDD S33 EC.edf.",
    )


def test_the_cache_is_used_until_the_file_or_a_setting_changes(tmp_path):
    entry = Entry(write_edf(tmp_path / "a.edf", eeg(10)), "a", (0,))
    first = Cache(RECIPE).recording(entry)
    written = first.path.stat().st_mtime_ns
    assert Cache(RECIPE).recording(entry).path.stat().st_mtime_ns == written
    longer = replace(RECIPE, graph=replace(RECIPE.graph, seconds=3.0))
    assert len(Cache(longer).recording(entry)) == 2
    write_edf(entry.file, eeg(10, seed=1))
    changed = Cache(RECIPE).recording(entry)
    assert not np.array_equal(changed.read(0, 1)["maps"], first.read(0, 1)["maps"])
