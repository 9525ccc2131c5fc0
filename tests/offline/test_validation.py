"""A site earns verdicts, for the shipped model and for its own."""

import numpy as np
import pytest
from scipy import signal

import rtscreen
import rtscreen_offline
from rtscreen.bundle.archive import read_bundle
from tests.support.processes import assert_refused, cli
from tests.support.signals import FRONTAL, eeg, write_edf


def write_table(path, rows):
    path.write_text("file,participant,label\n" + "\n".join(",".join(map(str, row)) for row in rows))
    return path


def recording(path, seed, label):
    """At 200 Hz. Label 1 has more beta."""
    samples = eeg(66, sfreq=200.0, seed=seed)
    beta = signal.sosfilt(
        signal.butter(2, (15, 28), "band", fs=200, output="sos"),
        eeg(66, sfreq=200.0, seed=seed + 999),
        0,
    )
    return write_edf(path, samples + 3 * label * beta, FRONTAL, 200.0)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    rows = [(recording(folder / f"{i}.edf", i, i % 2).name, f"P{i}", i % 2) for i in range(20)]
    return write_table(folder / "site.csv", rows)


@pytest.fixture(scope="module")
def tuned(site):
    out = site.parent / "tuned.rtmodel"
    rtscreen_offline.train(site, None, out, start="depression", epochs=2, setup="ward", workers=1)
    return out


def verdict(file, model, setup):
    return list(rtscreen.screen(file, model, setup=setup))[-1].targets["depression"].verdict


def test_fine_tuning_earns_the_sites_setup_and_gives_up_the_old_one(tuned, tmp_path):
    manifest = read_bundle(tuned).manifest
    assert [setup.name for setup in manifest.setups] == ["ward"]
    assert "Fine-tuned from a model of: Mumtaz" in manifest.card.data
    strangers = [recording(tmp_path / f"{label}.edf", 50, label) for label in (0, 1)]
    assert [verdict(file, tuned, "ward") for file in strangers] == ["negative", "positive"]


def test_validate_adds_a_setup_and_leaves_the_rest(tuned, tmp_path):
    rows = [
        (recording(tmp_path / f"{i}.edf", 100 + i, i % 2).name, f"Q{i}", i % 2) for i in range(20)
    ]
    out = tmp_path / "both.rtmodel"
    options = ("--model", tuned, "--setup", "clinic", "--out", out, "--sensitivity", 0.9)
    result = cli("validate", write_table(tmp_path / "c.csv", rows), *options)
    assert result.returncode == 0, result.stderr
    assert "20 held-out people" in result.stdout
    before, after = read_bundle(tuned), read_bundle(out)
    assert (after.graph, after.manifest.setups[0]) == (before.graph, before.manifest.setups[0])
    assert after.manifest.setups[1].calibrations["depression"].aim == "a sensitivity of 90%"
    stranger = recording(tmp_path / "new.edf", 51, 0)
    assert verdict(stranger, tuned, "clinic") == "unvalidated"
    assert verdict(stranger, out, "clinic") == "negative"


@pytest.mark.parametrize(
    ("count", "shuffled", "words"), [(20, True, "AUC"), (12, False, "10 people")]
)
def test_weak_evidence_earns_nothing(site, tuned, tmp_path, count, shuffled, words):
    labels = np.arange(count) // (2 if shuffled else 1) % 2
    rows = [(site.parent / f"{i}.edf", f"P{i}", label) for i, label in enumerate(labels)]
    out = tmp_path / "m.rtmodel"
    earned = rtscreen_offline.validate(write_table(tmp_path / "c.csv", rows), tuned, "weak", out)
    assert earned.setup is None
    assert words in earned.shortfalls[0]
    assert not out.exists()


def test_the_people_it_was_trained_on_validate_nothing(data, tmp_path):
    result = cli(
        "validate", data / "mumtaz2016", "--setup", "again", "--out", tmp_path / "m.rtmodel"
    )
    assert_refused(result, "was trained on mumtaz2016")


def test_a_persons_own_model_runs_for_nobody_else(site, tmp_path):
    (recipe := tmp_path / "mood.toml").write_text(
        'base = "depression"\ntargets = [{ name = "mood", kind = "state" }]'
    )
    table = write_table(
        tmp_path / "c.csv", [(site.parent / f"{i}.edf", "P7", i % 2) for i in range(10)]
    )
    out = tmp_path / "own.rtmodel"
    bundle = rtscreen_offline.train(table, recipe, out, participant="P7", epochs=1, workers=1)
    assert "P7" not in repr(bundle.manifest)
    assert list(rtscreen.screen(site.parent / "0.edf", out, participant="p7"))[-1].usable_windows
    for other in (None, "P8"):
        with pytest.raises(rtscreen.UserError, match="one person's own"):
            rtscreen.screen(site.parent / "0.edf", out, participant=other)


def test_trials_shorter_than_the_filters_settling_can_earn_a_setup(site, tuned, tmp_path):
    rows = [f"{site.parent / f'{i}.edf'},P{i},{i % 2},10,13" for i in range(20)]
    (table := tmp_path / "short.csv").write_text(
        "\n".join(["file,participant,label,start,end", *rows])
    )
    rtscreen_offline.validate(table, tuned, "short", out := tmp_path / "short.rtmodel")
    traits = {setup.name: setup.traits for setup in read_bundle(out).manifest.setups}
    low, high = traits["short"]["strongest"]
    assert low < np.mean(traits["ward"]["strongest"]) < high
