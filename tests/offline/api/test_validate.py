"""A site earns verdicts, for the shipped model and for its own."""

import csv
import json
import shutil
import stat
import zipfile

import edfio
import numpy as np
import pytest
from scipy import signal

import rtscreen
import rtscreen_offline
from rtscreen.bundle.archive import read_bundle
from rtscreen.bundle.card import card_lines
from tests.support.processes import assert_refused, cli
from tests.support.signals import FRONTAL, eeg, write_edf


def write_table(path, rows):
    path.write_text("file,participant,label\n" + "\n".join(",".join(map(str, row)) for row in rows))
    return path


def recording(path, seed, label):
    """At 200 Hz. Label 1 has more beta."""
    samples = eeg(66, sfreq=200.0, seed=seed)
    beta = signal.sosfilt(
        signal.butter(4, (15, 22), "band", fs=200, output="sos"),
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
def clinic(tmp_path_factory):
    """The rows of 22 other people."""
    folder = tmp_path_factory.mktemp("clinic")
    return [(recording(folder / f"{i}.edf", 100 + i, i % 2), f"Q{i}", i % 2) for i in range(22)]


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


@pytest.mark.posix
def test_validate_adds_a_setup_and_leaves_the_rest(tuned, clinic, tmp_path):
    rows = clinic[:20]
    out = tmp_path / "both.rtmodel"
    options = ("--model", tuned, "--setup", "clinic", "--out", out, "--sensitivity", 0.9)
    result = cli("validate", write_table(tmp_path / "c.csv", rows), *options)
    assert result.returncode == 0, result.stderr
    assert "20 held-out people" in result.stdout
    before, after = read_bundle(tuned), read_bundle(out)
    assert (after.graph, after.manifest.setups[0]) == (before.graph, before.manifest.setups[0])
    assert after.manifest.setups[1].calibrations["depression"].aim == "a sensitivity of 90%"
    assert after.fingerprints == before.fingerprints
    name, text = card_lines(after.manifest)[0]
    assert (name, "in 20 people" in text) == ("Results at clinic", True)
    people = list(csv.DictReader((tmp_path / "both-people.csv").read_text().splitlines()))
    assert [row["participant"] for row in people] == [code for _, code, _ in rows]
    verdicts = after.manifest.card.results["set-up clinic"]["depression"]["verdicts"]
    assert sum(row["verdict"] != "inconclusive" for row in people) == verdicts["given"]["count"]
    for name in ("both-people.csv", "both-report.html"):
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
    stranger = recording(tmp_path / "new.edf", 51, 0)
    assert verdict(stranger, tuned, "clinic") == "unvalidated"
    assert verdict(stranger, out, "clinic") == "negative"


@pytest.mark.parametrize(
    ("count", "shuffled", "words"), [(20, True, "AUC"), (12, False, "10 people")]
)
def test_weak_evidence_earns_nothing(clinic, tuned, tmp_path, count, shuffled, words):
    labels = np.arange(count) // (2 if shuffled else 1) % 2
    rows = [(*clinic[i][:2], label) for i, label in enumerate(labels)]
    out = tmp_path / "m.rtmodel"
    validation = rtscreen_offline.validate(
        write_table(tmp_path / "c.csv", rows), tuned, "weak", out
    )
    assert validation.setup is None
    assert words in validation.shortfalls[0]
    assert not out.exists()
    assert "has not passed validation" in (tmp_path / "m-report.html").read_text()
    assert len((tmp_path / "m-people.csv").read_text().splitlines()) == 1 + count


def test_validate_finds_a_confound_and_puts_it_on_the_card(tuned, clinic, tmp_path):
    for file, _, label in clinic:  # the cases have one more channel
        samples = samples_of(file)
        samples = np.column_stack((samples, samples[::-1, :label]))
        write_edf(tmp_path / file.name, samples, (*FRONTAL, "O1")[: 3 + label], 200.0)
    table = write_table(tmp_path / "c.csv", [(file.name, *rest) for file, *rest in clinic])
    rtscreen_offline.validate(table, tuned, "clinic", out := tmp_path / "m.rtmodel")
    finding = "The channel count alone predicts depression"
    assert finding in card_lines(read_bundle(out).manifest)[0][1]
    assert finding in (tmp_path / "m-report.html").read_text()


def samples_of(file):
    return np.column_stack([each.data for each in edfio.read_edf(file).signals])


def test_one_recording_that_was_trained_on_takes_its_person_out(site, tuned, clinic, tmp_path):
    piece = samples_of(site.parent / "4.edf")[1234 : 1234 + 20 * 200] / 1000
    copy = write_edf(tmp_path / "other name.edf", piece, FRONTAL, 200.0, "mV")
    table = write_table(tmp_path / "c.csv", [*clinic, (copy, "Q0", 0)])
    validation = rtscreen_offline.validate(table, tuned, "clinic", out := tmp_path / "m.rtmodel")
    assert validation.results["depression"].count == validation.setup.people == 21
    assert validation.shortfalls == ["The model was trained on a recording of Q0."]
    assert "Q0," not in (tmp_path / "m-people.csv").read_text()
    assert "Q0" not in repr(read_bundle(out).manifest)


def test_its_own_cohort_neither_validates_nor_tunes_a_model(site, tuned, tmp_path):
    out = tmp_path / "m.rtmodel"
    with pytest.raises(rtscreen.UserError, match="trained on recordings of 20 of the people"):
        rtscreen_offline.validate(site, tuned, "again", out)
    with pytest.raises(rtscreen.UserError, match="trained on recordings of 20 of the people"):
        rtscreen_offline.train(site, None, out, start=tuned)
    assert list(tmp_path.iterdir()) == []


def first_format(bundle, path):
    """The bundle as it was written before there were fingerprints."""
    with zipfile.ZipFile(bundle) as new, zipfile.ZipFile(path, "w") as old:
        manifest = json.loads(new.read("manifest.json")) | {"format": 1}
        del manifest["fingerprinted"], manifest["card"]["site_cautions"]
        old.writestr("manifest.json", json.dumps(manifest))
        for name in ("model.onnx", "weights.safetensors"):
            old.writestr(name, new.read(name))
    return path


def test_a_bundle_without_fingerprints_does_not_pass_for_checked(tuned, clinic, tmp_path):
    old, out = first_format(tuned, tmp_path / "old.rtmodel"), tmp_path / "m.rtmodel"
    table = write_table(tmp_path / "c.csv", clinic)
    with pytest.raises(rtscreen.UserError, match="--different-people"):
        rtscreen_offline.validate(table, old, "clinic", out)
    rtscreen_offline.validate(table, old, "clinic", out, different_people=True)
    manifest = read_bundle(out).manifest
    assert not manifest.fingerprinted
    assert "could not be checked" in card_lines(manifest)[0][1]


def test_mumtaz2016_under_new_names_validates_nothing(data, tuned, tmp_path):
    rows = []
    for i, file in enumerate(sorted((data / "mumtaz2016").glob("*.edf"))[::5]):
        rows.append((shutil.copy(file, tmp_path / f"{i}.edf"), f"X{i}", int("MDD" in file.name)))
    table = write_table(tmp_path / "c.csv", rows)
    released = data / "released-1" / "depression.rtmodel"
    for model in ("depression", released, tuned):
        with pytest.raises(rtscreen.UserError, match=f"recordings of {len(rows)} of the people"):
            rtscreen_offline.validate(table, model, "again", tmp_path / "m.rtmodel")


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
    (setup,) = bundle.manifest.setups
    assert (setup.sfreq, setup.people, setup.calibrations) == (200.0, 1, {})
    assert "floor" in setup.signal_ranges
    assert list(rtscreen.screen(site.parent / "0.edf", out, participant="p7"))[-1].usable_windows
    for other in (None, "P8"):
        with pytest.raises(rtscreen.UserError, match="one person's own"):
            rtscreen.screen(site.parent / "0.edf", out, participant=other)


def test_a_model_of_states_records_its_setup(site, tmp_path):
    (recipe := tmp_path / "mood.toml").write_text(
        'base = "depression-robust"\ntargets = [{ name = "mood", kind = "state" }]'
    )
    rows = [f"{site.parent / f'{i}.edf'},P{i // 2},{i % 2},{'ab'[i % 2]}" for i in range(10)]
    (table := tmp_path / "c.csv").write_text("\n".join(["file,participant,label,condition", *rows]))
    options = {"setup": "lab", "condition": "all", "epochs": 1, "workers": 1}
    bundle = rtscreen_offline.train(table, recipe, tmp_path / "m.rtmodel", **options)
    (setup,) = bundle.manifest.setups
    assert (setup.name, setup.people, setup.condition, setup.calibrations) == ("lab", 5, None, {})


def test_trials_shorter_than_the_filters_settling_can_earn_a_setup(clinic, tuned, tmp_path):
    rows = [f"{file},{code},{label},10,13" for file, code, label in clinic]
    (table := tmp_path / "short.csv").write_text(
        "\n".join(["file,participant,label,start,end", *rows])
    )
    rtscreen_offline.validate(table, tuned, "short", out := tmp_path / "short.rtmodel")
    traits = {setup.name: setup.signal_ranges for setup in read_bundle(out).manifest.setups}
    low, high = traits["short"]["strongest"]
    assert low < np.mean(traits["ward"]["strongest"]) < high
