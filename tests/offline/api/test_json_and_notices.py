"""What the cohort commands print besides their tables."""

import csv
import json

import pytest
from typer.testing import CliRunner

import rtscreen_offline
from rtscreen.bundle.archive import read_bundle
from rtscreen.cli import app
from tests.support.signals import FRONTAL, eeg, write_edf

LINEAR = ("--recipe", "covariance", "--target", "depression", "--workers", "1")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Twelve people at two sites. The file of P03 is cut short."""
    folder = tmp_path_factory.mktemp("cohort")
    rows = [("file", "participant", "depression", "site")]
    for n in range(12):
        write_edf(folder / f"P{n:02}.edf", eeg(24, FRONTAL, 128, seed=n), FRONTAL, 128)
        rows.append((f"P{n:02}.edf", f"P{n:02}", n % 2, "north" if n < 6 else "south"))
    (folder / "P03.edf").write_bytes((folder / "P03.edf").read_bytes()[:-1000])
    with (folder / "cohort.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RTSCREEN_CACHE", str(folder / "cache"))
        yield folder / "cohort.csv"


def printed(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    return json.loads(result.stdout), result.stderr


def test_evaluate_prints_its_metrics_and_the_readers_notice(cohort, tmp_path):
    for _ in range(2):  # the second run finds the features cached
        line, told = printed("evaluate", cohort, *LINEAR, "--out", tmp_path)
        (notice,) = (caution for caution in line["cautions"] if "P03.edf" in caution)
        assert f"Caution: {notice}" in told
    saved = json.loads((tmp_path / "metrics.json").read_text())
    assert saved == line["results"] | {"left_out": line["left_out"]}
    assert "P03.edf" in (tmp_path / "report.html").read_text("utf-8")


def test_compare_prints_its_models(cohort, tmp_path):
    line, _ = printed("compare", cohort, *LINEAR, "--against", "logistic", "--out", tmp_path)
    assert "logistic" in line["results"]["targets"]["depression"]["models"]


def test_train_and_validate_show_the_notice_but_keep_the_file_out_of_the_card(cohort, tmp_path):
    line, told = printed("train", cohort, *LINEAR, "--out", tmp_path / "a.rtmodel")
    assert line["card"]["people"] == 12
    assert "Caution: P03.edf" in told
    assert "--protocol site" in told
    assert "P03" not in repr(read_bundle(tmp_path / "a.rtmodel").manifest)
    validation = rtscreen_offline.validate(cohort, "depression", "ours", tmp_path / "b.rtmodel")
    assert any("P03.edf" in caution for caution in validation.cautions)
