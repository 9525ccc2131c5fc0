"""Ratings, and a calibration within a session."""

import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import islice

import numpy as np
import pylsl
import pytest
from rich.console import Console

import rtscreen
from rtscreen.dashboard.bed import draw
from rtscreen.dashboard.plain_text import lines
from rtscreen.events import Calibrated, Measures, Notice, Prompt, Rating, Summary, Window, decode
from rtscreen.layout.chunk import Chunk
from rtscreen.session.guided.plan import lesson_of, load_plan
from rtscreen.session.outputs.snapshot import Status
from rtscreen.sources.simulated import simulate
from tests.support.processes import (
    assert_refused,
    cli,
    events_of,
    outlet,
    send,
    started,
    unique,
    until,
)
from tests.support.signals import assert_same_results, eeg, of, stamped

NAMES, SFREQ, FIT, BLOCK = ("Fp1", "Cz", "O1", "O2"), 256, 4, 16
END = FIT + 6 * BLOCK  # seconds
PLAN = 'target = "effort"\nbetween = ["rest", "sums"]\n' + 3 * "".join(
    f'[[phase]]\nname = "{name}"\nseconds = {BLOCK}\n' for name in ("rest", "sums")
)
RATED = """phase = [
    { name = "drive", seconds = 4 },
    { name = "ask", seconds = 4, scored = false, rating = "sleepiness" },
    { name = "drive", seconds = 2, rating = "mood", scale = [0, 4] },
]"""


def person(effort=1.0):
    """Follows the plan, then rests for 10 s and works for 10 s."""
    course = [0] * FIT + ([0] * BLOCK + [effort] * BLOCK) * 3 + [0] * 10 + [effort] * 10
    seconds = simulate(NAMES, SFREQ, blinks=False, effort=iter(course).__next__)
    return stamped(np.vstack(list(islice(seconds, len(course)))))


def fit_check(session, sender, chunk):
    """Send the fit check's signal, so that the plan begins with the next sample."""
    send(sender, chunk.part(0, FIT * SFREQ))
    return until(session, lambda event: getattr(event, "channels", None) == {})


def sit(folder, chunk, before=lambda session: None, **options):
    (plan := folder / "plan.toml").write_text(PLAN)
    sender, seconds = outlet(name := unique(), NAMES), len(chunk.stamps) / SFREQ
    options |= {"participant": "P1", "out": folder / "s", "duration": seconds}
    with rtscreen.run(stream=name, calibrate=plan, **options) as session:
        events = fit_check(session, sender, chunk)
        before(session)
        send(sender, chunk.part(FIT * SFREQ, None))
        return session.folder, events + list(session)


def screenful(events):
    status, console = Status(events[0]), Console(width=80, record=True)
    for event in events:
        status.fold(event)
    console.print(draw(status.snapshot("live", END + 20, of(Prompt, events)[-1]), None, 80, 24))
    return console.export_text()


@pytest.fixture(scope="module")
def sitting(tmp_path_factory):
    """All of the signal comes at once, so the model is late. A block has a gap."""
    samples, stamps = person()
    stamps[30 * SFREQ :] += 1.5
    received, name = [], unique()

    def subscribe(_):
        found = pylsl.resolve_byprop("name", f"{name}-effort", timeout=30)
        received.append(pylsl.StreamInlet(found[0]))
        received[0].open_stream(10)

    options = {"publish_scores": True, "name": name}
    folder, events = sit(tmp_path_factory.mktemp("a"), Chunk(samples, stamps), subscribe, **options)
    return folder, events, received[0].pull_sample(5)[0]


def test_the_model_takes_over_at_a_fixed_sample_and_follows_the_person(sitting):
    folder, events, first_on_lsl = sitting
    (result,), windows = of(Calibrated, events), of(Window, events)
    assert (result.passed, result.sample, result.file) == (True, END * SFREQ, "effort.rtmodel")
    assert windows[0].start + windows[0].seconds == pytest.approx(END + 1.5 + 1)
    assert all(w.grounded == {"effort": True} and w.phase == "live" for w in windows)
    scores = [window.scores["effort"] for window in windows]
    assert np.mean(scores[1:5]) < 0.3 < 0.7 < np.mean(scores[6:])
    assert first_on_lsl == pytest.approx(scores[:1])
    assert (events[-1].windows, events[-1].unusable) == (len(windows), {})
    assert "Calibration of effort: passed" in lines(result)[0]
    assert "0 is rest, 1 is sums" in screenful(events)
    assert "Calibration of effort: passed" in (folder / "report.html").read_text("utf-8")


def test_a_table_has_the_live_score_on_no_row_of_the_calibrations_blocks(sitting, tmp_path):
    rows = rtscreen.screen(sitting[0], out=tmp_path / "table.csv").rows
    assert {row["phase"] for row in rows} == {"rest", "sums", "live"}
    assert [row["phase"] for row in rows if row.get("effort_score") is not None] == ["live"]


def test_a_moved_folder_screens_and_reports_as_it_ran(sitting, tmp_path):
    folder, live = shutil.copytree(sitting[0], tmp_path / "moved"), sitting[1]
    again = list(rtscreen.screen(folder))
    assert_same_results(again, live)
    assert not of(Notice, again)
    assert_same_results(list(rtscreen.screen(folder, folder / "effort.rtmodel")), live)

    log = (folder / "events.jsonl").read_text().splitlines(keepends=True)
    cut = next(i for i, line in enumerate(log) if json.loads(line)["type"] == "window")
    (folder / "events.jsonl").write_text("".join(log[: cut + 1]))
    summaries = []
    rtscreen.report(folder, on_summary=summaries.append)
    assert summaries[0].targets["effort"].mean == pytest.approx(live[-1].targets["effort"].mean)

    (folder / "effort.rtmodel").unlink()
    assert "own model is left out" in of(Notice, rtscreen.screen(folder))[0].message


def test_the_bundle_serves_a_later_session_of_that_person_only(sitting, tmp_path):
    sender, bundle = outlet(name := unique(), NAMES), sitting[0] / "effort.rtmodel"
    options = {"stream": name, "model": bundle, "out": tmp_path, "duration": 10}
    with pytest.raises(rtscreen.UserError, match="one person's own"):
        rtscreen.run(participant="P2", **options)
    with rtscreen.run(participant="P1", **options) as session:
        send(sender, stamped(eeg(10, NAMES, seed=5)))
        outcome = list(session)[-1].targets["effort"]
    assert outcome.grounded
    assert outcome.mean < 0.4


def kill_the_fitter(session):
    session._workers[1].analyser._fitter._process.kill()


@pytest.mark.parametrize(
    ("chunk", "before", "words"),
    [
        (person(effort=0), lambda _: None, "chance"),
        (person(), kill_the_fitter, "The fit gave no result"),
        (person().part(0, 40 * SFREQ), lambda _: None, "ended before its last block"),
    ],
    ids=["no difference", "crash", "cut short"],
)
def test_without_a_model_the_session_goes_on_with_measures(tmp_path, chunk, before, words):
    folder, events = sit(tmp_path, chunk, before)
    (result,) = of(Calibrated, events)
    assert not result.passed
    assert words in result.message
    assert not (of(Window, events) or of(Summary, events) or list(folder.glob("*.rtmodel")))
    assert of(Measures, events)
    assert rtscreen.inspect(folder).seconds == len(chunk.stamps) / SFREQ
    assert "Calibration of effort: failed" in screenful(events)
    assert "Calibration of effort: failed" in rtscreen.report(folder).read_text("utf-8")
    assert not of(Window, rtscreen.screen(folder))


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_ctrl_c_during_a_blind_fit_keeps_the_model_and_shows_no_result(tmp_path):
    (plan := tmp_path / "plan.toml").write_text(PLAN)
    sender, chunk, folder = outlet(name := unique(), NAMES), person(), tmp_path / "s"
    options = ("--calibrate", plan, "--participant", "P1", "--blind", "--json", "--out", folder)
    with started("run", "--stream", name, *options, start_new_session=True) as process:
        shown = map(decode, process.stdout)
        fit_check(shown, sender, chunk)
        send(sender, chunk.part(FIT * SFREQ, None))
        until(shown, lambda event: isinstance(event, Prompt) and event.phase == "live")
        os.killpg(process.pid, signal.SIGINT)
        (result,) = of(Calibrated, events := list(shown))
        assert process.wait(60) == 0
    assert (result.passed, result.auc, result.message) == (True, None, "The calibration worked.")
    assert not any(window.scores for window in of(Window, events))
    assert (folder / "effort.rtmodel").is_file()
    assert "AUC" not in (folder / "report.html").read_text("utf-8")


def test_ratings_can_be_corrected_and_are_screened_and_reported(tmp_path):
    (plan := tmp_path / "plan.toml").write_text(RATED)
    sender, chunk = outlet(name := unique(), NAMES), stamped(eeg(20, NAMES))
    with rtscreen.run(stream=name, model="none", phases=plan, out=tmp_path / "s") as session:
        events = fit_check(session, sender, chunk)
        with pytest.raises(rtscreen.UserError, match="no rating is asked"):
            session.rate(3)
        send(sender, chunk.part(FIT * SFREQ, 10 * SFREQ))
        events += until(session, lambda event: isinstance(event, Prompt) and event.question)
        assert "Rate sleepiness from 1 to 9" in screenful(events)
        with pytest.raises(rtscreen.UserError, match="from 1 to 9, not 0"):
            session.rate(0)
        session.rate(3)
        session.rate(8)
        send(sender, chunk.part(10 * SFREQ, None))
        events += session
    for each in (events, rtscreen.screen(session.folder, "none")):
        ratings = [(r.name, r.value, r.phase) for r in of(Rating, each)]
        assert ratings == [("sleepiness", 3, "drive"), ("sleepiness", 8, "drive")]
    assert "No rating of mood was given." in [notice.message for notice in of(Notice, events)]
    report = (session.folder / "report.html").read_text("utf-8")
    assert (report.count("<td>sleepiness<td>"), report.count("<td>sleepiness<td>8")) == (1, 1)


def test_without_a_terminal_a_rating_is_a_line_of_input(tmp_path):
    (plan := tmp_path / "plan.toml").write_text(RATED)
    sender, chunk = outlet(name := unique(), NAMES), stamped(eeg(20, NAMES))
    options = ("--phases", plan, "--model", "none", "--json", "--out", tmp_path / "s")
    with started("run", "--stream", name, *options, stdin=subprocess.PIPE) as process:
        events = map(decode, process.stdout)
        fit_check(events, sender, chunk)
        send(sender, chunk.part(FIT * SFREQ, 10 * SFREQ))
        until(events, lambda event: isinstance(event, Prompt) and event.question)
        print("7\nseven", file=process.stdin, flush=True)
        assert "one digit" in process.stderr.readline()
        send(sender, chunk.part(10 * SFREQ, None))
        assert [rating.value for rating in of(Rating, events)] == [7]
        assert process.wait(60) == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('target = "effort"', "", "does not say what to learn"),
        ('"effort"', '"../effort"', "target"),
        ('"rest", "sums"]', '"rest", "sum"]', "0 scored phases of sum"),
        ('"rest", "sums"]', '"rest", "Rest"]', "two different"),
        ('between = ["rest", "sums"]', 'rated = "sleepiness >= 7"', "at least 6 times"),
    ],
)
def test_a_plan_that_cannot_pass_is_refused_at_once(tmp_path, old, new, words):
    (plan := tmp_path / "plan.toml").write_text(PLAN.replace(old, new))
    with pytest.raises(rtscreen.UserError, match=words):
        rtscreen.run(device="simulated", calibrate=plan, participant="P1", out=tmp_path / "s")
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize("name", ["workload", "arousal"])
def test_the_shipped_plans_can_calibrate(name):
    assert lesson_of(load_plan(name, "P1"), name).target == name


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in player is a shell script")
def test_each_phase_plays_its_own_audio_file(edf, tmp_path):
    (player := tmp_path / "ffplay").write_text(
        '#!/bin/sh\n[ "$1" = -version ] && exit\necho "$5" >> played\nexec sleep 100\n'
    )
    player.chmod(0o700)
    for name in ("calm.mp3", "loud.mp3"):
        (tmp_path / name).touch()
    (tmp_path / "plan.toml").write_text(
        'phase = [{name = "a", seconds = 20, audio = 2}, {name = "b", seconds = 20, audio = 1}]'
    )
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PLAYSOUND3_BACKEND": "ffplay"}
    command = ("run", "--file", edf, "--model", "none", "--speed", 30, "--phases", "plan.toml")
    command += ("--json", "--audio", "calm.mp3")
    assert_refused(cli(*command, env=env, cwd=tmp_path), "2 audio files")
    events_of(cli(*command, "--audio", "loud.mp3", env=env, cwd=tmp_path))
    played = (tmp_path / "played").read_text().splitlines()
    assert list(map(os.path.basename, played)) == ["loud.mp3", "calm.mp3"]


def test_the_demo_calibrates_and_keeps_the_shipped_model(tmp_path, monkeypatch):
    monkeypatch.setattr("rtscreen.api.demo.HASTE", 8.0)
    with rtscreen.demo(out=tmp_path) as session:
        events = until(session, lambda event: isinstance(event, Calibrated))
        assert (events[-1].passed, events[-1].model.simulated) == (True, True)
        assert session.settings.show_unvalidated
        session.stop()
        assert [summary.model for summary in of(Summary, session)] == ["workload", "depression"]
