"""A session on Windows, from the stream to the export, gives what this machine gives."""

import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import rtscreen
from rtscreen.events import Started, Summary, Window, decode
from rtscreen.files import open_recording
from rtscreen.reporting.session_summary import read_events
from tests.support.processes import events_of, unique
from tests.support.signals import FRONTAL, assert_same_results, eeg, of, write_edf
from tests.support.wine import windows_path

FILE, FOLDER = "repos yeux fermés.edf", "séance n° 1"


@pytest.fixture(scope="module")
def expected(windows):
    write_edf(windows.home / FILE, eeg(60, blinks=True), [f"EEG {name}-LE" for name in FRONTAL])
    events = list(rtscreen.screen(windows.home / FILE))
    assert len({str(window.scores) for window in of(Window, events) if window.scores}) > 5
    return events


@pytest.fixture(scope="module")
def session(windows, expected):
    """The events that `run` printed, and those that a monitor saw."""
    name, command = unique(), ("-m", "rtscreen")
    with (
        ThreadPoolExecutor() as thread,
        windows.start(*command, "monitor", "--json") as monitor,
        windows.start(*command, "replay", FILE, "--name", name, "--speed", 12) as replay,
    ):
        next(line for line in monitor.stderr if "Waiting" in line)
        next(line for line in replay.stderr if "Waiting" in line)
        discovery = [
            found.laddr.ip
            for found in psutil.Process(replay.pid).net_connections("udp4")
            if found.laddr.port == 16571 and found.type == socket.SOCK_DGRAM
        ]
        events = map(decode, monitor.stdout)
        seen = thread.submit(next, (event for event in events if isinstance(event, Summary)))
        run = windows.rtscreen("run", "--stream", name, "--duration", 60, "--out", FOLDER, "--json")
        return events_of(run), seen.result(20), discovery


def test_screen(windows, expected):
    found = events_of(windows.rtscreen("screen", windows_path(windows.home / FILE), "--json"))
    assert_same_results(found, expected)


def test_replay_into_run(windows, expected, session):
    assert_same_results(session[0], expected)
    assert_same_results(list(read_events(windows.home / FOLDER)), expected)
    assert of(Started, session[0])[0].folder == windows_path(windows.home / FOLDER)


def test_a_stream_is_announced_on_loopback_alone(session):
    assert set(session[2]) == {"127.0.0.1"}


def test_monitor(session):
    assert session[1] == session[0][-1]


def test_report_finishes_an_interrupted_session(windows, expected, session):
    folder = windows.home / FOLDER
    (folder / "report.html").unlink()
    lines = (folder / "events.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "events.jsonl").write_bytes(b"".join(lines[: len(lines) // 2])[:-5])
    assert FOLDER in windows.rtscreen("report", FOLDER).stderr
    assert "not a diagnosis" in (folder / "report.html").read_text("utf-8")
    assert_same_results(list(read_events(folder)), expected)


def test_export(windows, session):
    printed = windows.rtscreen("export", FOLDER, "--out", "à envoyer/copie.bdf").stdout
    assert printed.strip() == "à envoyer\\copie.bdf"
    copy, original = (
        next(open_recording(windows.home / name).chunks()).samples
        for name in ("à envoyer/copie.bdf", FILE)
    )
    np.testing.assert_allclose(copy, original, atol=0.01)
