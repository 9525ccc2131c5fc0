"""Guided sessions: the fit check, phases, keys, the site file, scores on LSL."""

import os
import sys

import numpy as np
import pylsl
import pytest

import rtscreen
from rtscreen.events import Fit, Mark, Notice, Prompt, Settled, Window
from rtscreen.layout.chunk import Marker
from rtscreen.scoring.signal_events import SignalEvents
from rtscreen.session.guided.plan import load_phases
from rtscreen.stages.timeline import Timeline
from tests.support.processes import assert_refused, cli, events_of, outlet, send, unique, until
from tests.support.signals import eeg, of, plain_layout, stamped, write_edf

PLAN = """
counterbalance = ["one", "two"]
phase = [
    { name = "one", seconds = 20, prompt = "Close your eyes." },
    { name = "break", seconds = 10, scored = false },
    { name = "two", seconds = 30, audio = AUDIO },
]
"""


def plan(folder, audio=False):
    (path := folder / "plan.toml").write_text(PLAN.replace("AUDIO", str(audio).lower()))
    return path


def test_phases_are_timed_in_samples_and_results_come_by_phase(model, tmp_path):
    sender, chunk = outlet(name := unique()), stamped(eeg(70))
    options = {"phases": plan(tmp_path), "participant": "P1", "setup": "mumtaz2016"}
    with rtscreen.run(stream=name, model=model, out=tmp_path / "s", **options) as session:
        send(sender, chunk.part(0, 6 * 256))
        live = until(session, lambda e: isinstance(e, Window) and e.index == 2)
        if not of(Fit, live):
            live += until(session, lambda e: isinstance(e, Fit))
        session.next_phase()  # the same as the passed fit check asks for
        send(sender, chunk.part(6 * 256, None))
        live += session
    assert of(Fit, live)[-1].channels == {}
    assert [prompt.phase for prompt in of(Prompt, live)] == [
        "fit check",
        "one",
        "break",
        "two",
        "end",
    ]
    assert [mark.start for mark in of(Mark, live)] == pytest.approx([0, 6, 26, 36, 66])
    summary = live[-1]
    by_phase = {name: found["depression"] for name, found in summary.phases.items()}
    assert {name: found.clean_seconds for name, found in by_phase.items()} == {"one": 20, "two": 30}
    settled = {
        i: s
        for b in of(Settled, live)
        for i, s in zip(b.indices, b.scores["depression"], strict=True)
    }
    assert by_phase["one"].mean == pytest.approx(np.mean([settled[i] for i in range(3, 13)]))
    assert summary.targets["depression"].verdict == "unvalidated", "conditions are not pooled"
    again = list(rtscreen.screen(session.folder, model, setup="mumtaz2016"))[-1]
    assert again.phases["two"]["depression"].mean == pytest.approx(by_phase["two"].mean, abs=1e-4)


def test_a_pause_is_recorded_but_does_not_count(model, tmp_path):
    sender, chunk = outlet(name := unique()), stamped(eeg(30))
    with rtscreen.run(stream=name, model=model, out=tmp_path, duration=30) as session:
        for first in (0, 10):
            send(sender, chunk.part(first * 256, (first + 10) * 256))
            until(session, lambda e, first=first: isinstance(e, Window) and e.start == first + 8)
            session.pause()
        send(sender, chunk.part(20 * 256, None))
        summary = list(session)[-1]
    assert (summary.usable_windows, summary.targets["depression"].clean_seconds) == (14, 18)


def test_the_fit_check_holds_the_phases_back_and_names_the_electrode(model, tmp_path):
    samples = eeg(40)
    samples[:, 2] = 0
    options = {"phases": "rest", "speed": 50, "out": tmp_path / "s"}
    with rtscreen.run(
        file=write_edf(tmp_path / "a.edf", samples), model=model, **options
    ) as session:
        events = list(session)
    assert [fit.channels for fit in of(Fit, events)] == [{"Fp2": "flat"}]
    assert [prompt.phase for prompt in of(Prompt, events)] == ["fit check"]
    assert events[-1].targets["depression"].verdict == "insufficient_signal"


def test_the_order_is_counterbalanced_by_participant_number():
    assert [phase.name for phase in load_phases("fatigue", "P07")] == ["silence", "break", "music"]
    assert [phase.name for phase in load_phases("fatigue", "P08")] == ["music", "break", "silence"]
    with pytest.raises(rtscreen.UserError, match="--participant"):
        load_phases("fatigue", None)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in player is a shell script")
@pytest.mark.parametrize("ending", ["exec sleep 100", "exit 1"])
def test_music_is_played_in_its_phase_and_a_failure_is_told(edf, tmp_path, ending):
    (song := tmp_path / "a song.mp3").touch()
    (player := tmp_path / "ffplay").write_text(
        f'#!/bin/sh\n[ "$1" = -version ] && exit\necho "$5" >> "{tmp_path}/played"\n{ending}\n'
    )
    player.chmod(0o700)
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "PLAYSOUND3_BACKEND": "ffplay",
    }
    options = ("--phases", plan(tmp_path, audio=True), "--participant", "P2", "--audio", song)
    command = ("run", "--file", edf, "--model", "none", "--speed", 30, "--json", *options)
    events = events_of(cli(*command, env=environment, cwd=tmp_path))
    assert (tmp_path / "played").read_text() == f"{song}\n"
    assert ("audio" in [notice.code for notice in of(Notice, events)]) == (ending == "exit 1")


@pytest.mark.parametrize("code", ["Jane Doe", "alice", "../1", ""])
def test_a_participant_is_a_code_never_a_name(edf, code):
    with pytest.raises(rtscreen.UserError, match="never a name"):
        rtscreen.run(file=edf, participant=code)


def test_a_site_file_gives_defaults_that_options_outrank(tmp_path):
    (folder := tmp_path / "site").mkdir()
    write_edf(folder / "a.edf", eeg(20), ("a", "b", "c"))
    (site := folder / "ward.toml").write_text(
        'file = "a.edf"\nchannels = ["Fp1", "Fz", "Fp2"]\nmains = 50\nmodel = "depression"\n'
        'setup = "mumtaz2016"\nsessions = "kept"\nspeed = 50\nduration = 18\nprevalence = 0.15\n'
    )
    events = events_of(cli("run", "--site", site, "--participant", "P3", "--duration", 6, "--json"))
    assert (events[0].setup, events[0].participant, events[0].prevalence) == (
        "mumtaz2016",
        "P3",
        0.15,
    )
    assert events[-1].windows == 3
    assert (folder / "kept" / events[0].session / "report.html").is_file()
    site.write_text('participant = "P3"')
    assert_refused(cli("run", "--site", site), "cannot set `participant`")


def test_scores_go_out_on_lsl_on_request(model, tmp_path):
    sender = outlet(name := unique())
    options = {"publish_scores": True, "name": name}
    with rtscreen.run(stream=name, model=model, out=tmp_path, **options) as session:
        inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", f"{name}-depression", timeout=30)[0])
        assert inlet.info(10).get_channel_labels() == ["depression"]
        inlet.open_stream(10)
        send(sender, stamped(eeg(4)))
        window = until(session, lambda event: isinstance(event, Window) and event.usable)[-1]
        received = [inlet.pull_sample(10)[0][0] for _ in range(2)]
    assert received == pytest.approx([np.nan, window.scores["depression"]], nan_ok=True)


def test_a_marker_from_the_future_holds_no_other_back():
    checks = SignalEvents(plain_layout(), scoring=False)
    for marker in (Marker(1e9, "a clock gone wrong"), Marker(1001.0, "rtscreen: paused")):
        checks.expect(marker)
    (stretch,) = Timeline(plain_layout()).runs([stamped(eeg(2))])
    assert [(mark.start, mark.text) for mark in checks.push(stretch)] == [(1.0, "rtscreen: paused")]
