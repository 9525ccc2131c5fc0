import csv
import json
import re
import shlex
import sys

import numpy as np
import pytest
import safetensors.torch
from msgspec.structs import replace
from scipy import stats

from rtscreen.bundle.manifest import Target
from rtscreen.cli.options.evaluation import conclude
from rtscreen.errors import UserError
from rtscreen_offline import evaluate
from rtscreen_offline.api.options import Options
from rtscreen_offline.audit.band_differences import group_differences
from rtscreen_offline.audit.confounds import audit
from rtscreen_offline.audit.raw_spectra import HZ, raw_spectra
from rtscreen_offline.crossval.evaluation import cross_validate
from rtscreen_offline.crossval.fold_jobs import kept_weights
from rtscreen_offline.parallel.jobs import Pool
from rtscreen_offline.recipes.grid import changed, parse_grid
from tests.support.cached import quick
from tests.support.cohorts import planted_cohort
from tests.support.signals import FRONTAL, eeg, write_edf

LIGHT = changed(quick(epochs=6, learning_rate=5e-3), {"network.without": "tfme"})


def rows_of(file):
    return list(csv.DictReader(file.read_text("utf-8").splitlines()))


def rhythm(samples, hz, size=8):
    return size * np.sin(2 * np.pi * hz * np.arange(len(samples)) / 256)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return planted_cohort(tmp_path_factory.mktemp("cohort"))


def test_the_folder_holds_what_the_scores_come_to_and_names_stay_text(tmp_path):
    table, out = planted_cohort(tmp_path), tmp_path / "out"
    text = table.read_text().replace(",P0,", ",=1+1,").replace("p1.edf", "a&b.edf")
    (tmp_path / "p1.edf").rename(tmp_path / "a&b.edf")
    (tmp_path / "&lt;.edf").write_bytes((tmp_path / "p2.edf").read_bytes())
    table.write_text(f"{text}\n&lt;.edf,copy,0")
    evaluation = evaluate(table, replace(LIGHT, name="<script>"), out, seeds=2, workers=1)

    metrics, rows = json.loads((out / "metrics.json").read_text()), rows_of(out / "predictions.csv")
    assert len({(row["participant"], row["seed"], row["fold"]) for row in rows}) == 20
    for level, column in (("window", "score"), ("window_provisional", "provisional")):
        right = [(float(row[column]) >= 0.5) == int(row["label"]) for row in rows]
        assert metrics[level]["accuracy"] == pytest.approx(np.mean(right))
    assert (metrics["window"]["count"], metrics["window_full_blocks"]["count"]) == (110, 80)
    assert metrics["participant"]["auc"] > 0.9
    assert "'=1+1" in {row["participant"] for row in rows}
    assert not re.search(r"P\d|\.edf", json.dumps(evaluation.metrics()))

    page = (out / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "&amp;lt;.edf holds the same signal" in page
    links = re.findall(r'(?:src|href)="(.{1,5})', page)
    assert links.count("data:") == 4
    assert all(link == "data:" or link.startswith("#") for link in links)


def test_states_are_scored_by_trial_for_each_target_within_one_person(tmp_path):
    rows, parts = ["file,participant,trial,start,end,arousal,valence"], np.split(eeg(200), 20)
    for trial, samples in enumerate(parts):
        arousal, valence = trial % 2, trial // 2 % 2
        samples[:, 0] += arousal * rhythm(samples, 20)
        samples[:, 2] += valence * rhythm(samples, 36)
        rows.append(f"one.edf,P,{trial},{10 * trial},{10 * trial + 10},{arousal},{valence}")
    write_edf(tmp_path / "one.edf", np.vstack(parts))
    (table := tmp_path / "cohort.csv").write_text("\n".join(rows))
    recipe = replace(LIGHT, targets=(Target("arousal", "state"), Target("valence", "state")))
    metrics = evaluate(table, recipe, tmp_path, protocol="trials", epochs=12, workers=1).metrics()
    for target in metrics["targets"].values():
        assert (target["unit"], target["participant"]["count"]) == ("trial", 20)
        assert target["participant"]["auc"] > 0.85
        assert (
            np.ptp(target["window"]["intervals"]["brier"]) > 0
        )  # over trials, as there is one person
    assert metrics["window"] == metrics["targets"]["arousal"]["window"]


def test_a_second_cohort_is_tested_only_if_it_is_other_people(cohort, tmp_path):
    rows = ["file,participant,label"]
    for person in range(4):
        samples = eeg(12, seed=100 + person)
        samples[:, 0] += person % 2 * rhythm(samples, 20)
        rows.append(f"{write_edf(tmp_path / f'{person}.edf', samples)},P{person},{person % 2}")
    (other := tmp_path / "other.csv").write_text("\n".join(rows))
    with pytest.raises(UserError, match="both trained and tested"):
        evaluate(cohort, LIGHT, test=other)
    other.write_text("\n".join(rows).replace(",P", ",sub-p-0"))
    with pytest.raises(UserError, match=r"P0 \(as sub-p-00\).*both trained and tested"):
        evaluate(cohort, LIGHT, test=other)
    done = evaluate(cohort, LIGHT, test=other, different_people=True, workers=1)
    assert [row.recording.entry.file.parent for row in done.tested] == [tmp_path] * 4
    assert done.metrics()["participant"]["auc"] == 1
    other.write_text("\n".join([*rows, f"{cohort.parent / 'p0.edf'},Q,0"]))
    with pytest.raises(UserError, match="same signal"):
        evaluate(cohort, LIGHT, test=other, different_people=True)


def test_folds_start_from_given_weights(cohort):
    first = evaluate(cohort, LIGHT, workers=1)
    frozen = changed(LIGHT, {"fitting.learning_rate": 0, "fitting.epochs": 1})
    (dataset,) = Options().datasets(cohort, frozen)
    start = kept_weights(first.jobs[0])
    assert safetensors.torch.load(start)
    again = cross_validate(dataset, start=start, pool=Pool(1))
    np.testing.assert_array_equal(again.results[0].scores.settled, first.results[0].scores.settled)


def test_a_damaged_file_in_the_cache_is_made_again(cohort, tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_CACHE", str(tmp_path))
    brief = changed(LIGHT, {"fitting.epochs": 1})
    first = evaluate(cohort, brief, workers=1)
    figures, spectra = first.metrics(), first.spectra
    scores, weights = (sorted(tmp_path.glob(f"folds/*.{kind}")) for kind in ("scores", "weights"))
    damaged = [*scores[:2], *weights[2:4], *sorted(tmp_path.glob("spectra/*"))[:2]]
    whole = [file.read_bytes() for file in damaged]
    for number, (file, content) in enumerate(zip(damaged, whole, strict=True)):
        file.write_bytes(content[: number % 2 * len(content) // 2])
    again = evaluate(cohort, brief, workers=1)
    assert again.metrics() == figures
    np.testing.assert_array_equal(again.spectra.decibels, spectra.decibels)
    assert [file.stat().st_size for file in damaged] == list(map(len, whole))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_results_in_a_shared_folder_are_private_and_cautions_are_told(cohort, tmp_path, capsys):
    out = tmp_path / "shared"
    out.mkdir()
    out.chmod(0o755)
    for name in ("predictions.csv", "report.html"):
        (out / name).touch()
        (out / name).chmod(0o644)
    rows = (f"{cohort.parent}/p{n}.edf,P{n},{n % 2},{20 - n % 2 * 17}" for n in range(10))
    (table := tmp_path / "a.csv").write_text("\n".join(["file,participant,label,PHQ-9", *rows]))
    conclude("", None, (), evaluate(table, LIGHT, out, workers=1), out, json=False)
    assert {file.name: file.stat().st_mode & 0o777 for file in out.iterdir()} == dict.fromkeys(
        ("groups.csv", "metrics.json", "predictions.csv", "report.html"), 0o600
    )
    assert out.stat().st_mode & 0o777 == 0o755
    for told in (capsys.readouterr().err, (out / "report.html").read_text("utf-8")):
        assert "contradicts PHQ-9" in told


def test_a_deeply_nested_setting_is_refused(tmp_path):
    deep = "[" * 5000 + "]" * 5000
    with pytest.raises(UserError, match="nested deeper"):
        parse_grid([f"network.dropout={deep}"])
    (recipe := tmp_path / "deep.toml").write_text(f"base = {deep}")
    with pytest.raises(UserError, match="nested deeper"):
        Options().recipe(recipe)


def test_the_command_in_the_report_gives_the_same_grid():
    grid = parse_grid(["fitting.learning_rate=1e-4, 0.001", "network.without=tfme,fsde"])
    assert grid == {"fitting.learning_rate": [1e-4, 1e-3], "network.without": ["tfme", "fsde"]}
    words = shlex.split(Options(grid=grid, seeds=3).command("evaluate", "my cohort", "depression"))
    assert words[2:7] == ["my cohort", "--recipe", "depression", "--seeds", "3"]
    assert parse_grid(words[8:11:2]) == grid


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"protocol": "random"}, "They are: cyclic"),
        ({"protocol": "trials"}, "only recognise the person"),
        ({"seeds": 0}, "--seeds"),
        ({"prevalence": 10}, "0.1 for 10%"),
        ({"grid": {"graph.seconds": [1]}}, "not graph.seconds"),
        ({"grid": {"fitting.rate": [1]}}, "no setting fitting.rate"),
        ({"grid": {"fitting.batch": [0]}}, "fitting.batch=0 is not valid"),
        ({"grid": {"fitting.batch": range(1, 10**6)}}, "over 256"),
    ],
)
def test_mistakes_are_named(cohort, options, words):
    with pytest.raises(UserError, match=words):
        evaluate(cohort, "depression", **options)


def audited(cohort):
    (dataset,) = Options().datasets(cohort, LIGHT)
    return audit(dataset, raw_spectra(dataset.recordings), ["depression"])


def confounds(found):
    return {check.fact for check in found.checks if check.confounded}


def test_the_audit_finds_the_confound_of_mumtaz2016(data):
    found = audited(data / "mumtaz2016")
    assert found.duplicates == 2
    assert confounds(found) >= {"channel count", "recording date", "mains power"}
    assert "narrow line below 8 Hz" in confounds(found)
    assert "48 of 54" in found.findings[0]


def test_the_audit_finds_what_was_planted_and_nothing_else(tmp_path):
    rows = ["file,participant,label"]
    for person in range(20):
        label, samples = person % 2, eeg(10 + person // 2, seed=person)
        samples += label * rhythm(samples, 60, 30)[:, None]
        write_edf(tmp_path / f"{person}.edf", samples)
        rows.append(f"{person}.edf,P{person},{label}")
    (table := tmp_path / "cohort.csv").write_text("\n".join(rows))
    assert confounds(audited(table)) == {"mains power"}
    table.write_text("\n".join([rows[0], *(f"{p}.edf,P{p},{int(4 <= p < 14)}" for p in range(20))]))
    assert confounds(audited(table)) == {"duration"}  # a batch in the middle, which no rank shows


def test_group_differences_count_each_person_once(cohort):
    (dataset,) = Options().datasets(cohort, LIGHT)
    recordings = dataset.recordings
    spectra = raw_spectra(recordings)
    found = group_differences(recordings, spectra, 0)
    best = min(found, key=lambda difference: difference.p)
    assert (best.electrode, best.band, best.people, len(found)) == ("Fp1", "beta", 10, 15)
    power = 10 ** (spectra.decibels[:, FRONTAL.index("Fp1"), (HZ >= 13) & (HZ < 30)] / 10)
    beta = np.log10(power.mean(axis=1))
    expected = stats.ttest_ind(beta[1::2], beta[::2], equal_var=False).pvalue
    assert (best.p, best.p_bonferroni) == pytest.approx((expected, 15 * expected), rel=1e-2)
    twice = group_differences(recordings * 2, raw_spectra(recordings * 2), 0)
    assert [d.p for d in twice] == pytest.approx([d.p for d in found], rel=1e-2)
