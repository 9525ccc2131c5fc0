"""A study from its first participant to a verdict: the manual's, and one of real people."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rtscreen
import rtscreen_offline
from rtscreen.cli import app
from rtscreen.events import Summary, decode
from rtscreen.studies.study import Study
from tests.support.processes import cli
from tests.support.visits import add, new_study

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def command(*words):
    """Return what it prints. Only a live session needs a process of its own."""
    if words[0] == "run":
        result = cli(*words)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def outcome_of(study, code):
    (take,) = Study(study).visits(code)
    events = map(decode, (take.folder / "events.jsonl").read_bytes().splitlines())
    (summary,) = (event for event in events if isinstance(event, Summary))
    return next(iter(summary.targets.values()))


def test_every_command_of_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL))
    said = {line: command(*shlex.split(line)[1:]) for line in lines.splitlines()}
    *_, withdrawal = said.values()

    ill = read("visitors/cohort.csv")[0]["depression"] == "1"
    assert outcome_of("practice", "SIM47").verdict == ("positive" if ill else "negative")
    tested = {row["participant"] for row in read("ward-people.csv")}
    assert tested == {f"SIM{n}" for n in range(25, 47)}
    scored = {row["participant"] for row in read("practice.csv") if row["depression_score"]}
    assert scored == tested | {"SIM47", "SIM48"}
    assert len(list(Path("practice-bids").glob("sub-*/ses-*"))) == 2 * 46 + 2
    for name in ("results", "first.rtmodel", "ward.rtmodel", "practice.csv", "practice-bids"):
        assert name in withdrawal


def test_simulated_people_stay_out_of_a_real_study(tmp_path):
    add(study := new_study(tmp_path), "P1", "baseline", 0)
    with pytest.raises(rtscreen.UserError, match="study of its own"):
        rtscreen_offline.simulate(tmp_path / "sheet", study=study.folder)


def test_guinea_bissau_as_a_study(data, tmp_path, monkeypatch):
    """Every second person trains the model, and the rest validate it. One is screened live."""
    monkeypatch.chdir(tmp_path)
    folder = data / "guinea-bissau"
    rows = [row for row in read(folder / "cohort.csv") if row["condition"] == "eyes closed"]
    rows.remove(last := [row for row in rows if row["start"] == "10"][-1])  # eyes closed come first

    def enrol(wave):
        with Path("sheet.csv").open("w", newline="") as file:
            columns = ("participant", "epilepsy", "condition", "start", "end")
            sheet = csv.DictWriter(file, columns, extrasaction="ignore")
            sheet.writeheader()
            sheet.writerows(wave)
        for row in wave:
            who = "--participant", row["participant"], "--visit", 1
            command("study", "add", "bissau", folder / row["file"], *who)
        command("study", "import", "bissau", "sheet.csv", "--visit", 1)

    command("study", "new", "bissau")
    enrol(rows[::2])
    recipe = "--recipe", "covariance", "--target", "epilepsy"
    command("train", "bissau", *recipe, "--out", "first.rtmodel")
    enrol(rows[1::2])
    command(
        "validate", "bissau", "--model", "first.rtmodel", "--setup", "epoc", "--out", "v.rtmodel"
    )
    tested = {row["participant"] for row in read("v-people.csv")}
    assert tested == {row["participant"] for row in rows[1::2]}

    who = "--participant", last["participant"], "--visit", 1, "--new-participant"
    source = "--file", folder / last["file"], "--speed", 50, "--duration", last["end"]
    said = command(
        "run", "--study", "bissau", *who, *source, "--model", "v.rtmodel", "--setup", "epoc"
    )
    assert "good enough" in said
    outcome = outcome_of("bissau", last["participant"])
    assert outcome.grounded
    assert outcome.verdict in ("positive", "negative", "inconclusive")

    command("study", "table", "bissau", "--out", "t.csv")
    table = read("t.csv")
    assert len(table) == 65
    scores = {row["participant"]: float(s) for row in table if (s := row["epilepsy_score"])}
    assert scores == {last["participant"]: pytest.approx(outcome.score)}
    command("study", "report", "bissau")
    assert "by epilepsy" in Path("bissau/report.html").read_text("utf-8")
