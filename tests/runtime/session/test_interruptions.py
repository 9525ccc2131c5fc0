"""Whatever ends a session, what was recorded is kept and `report` finishes it."""

import os
import shlex
import signal
import struct
import subprocess
import threading
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import rtscreen
from rtscreen.events import Mark, Notice, Summary, Window, decode
from rtscreen.files import open_recording
from rtscreen.reporting.session_summary import read_events
from tests.support.processes import (
    RTSCREEN,
    assert_refused,
    cli,
    events_of,
    started,
    until,
    wait_until,
)
from tests.support.signals import assert_same_results, of

fcntl, pty, resource, termios = map(pytest.importorskip, ("fcntl", "pty", "resource", "termios"))
pytestmark = pytest.mark.posix


def assert_finished(folder, edf):
    """The recording is the file's start, and the record says what screening it says."""
    kept = next(open_recording(folder).chunks()).samples
    np.testing.assert_array_equal(kept, next(open_recording(edf).chunks()).samples[: len(kept)])
    record = list(read_events(folder))
    assert_same_results(record, list(rtscreen.screen(folder)))
    assert isinstance(record[-1], Summary)
    assert "unvalidated" in (folder / "report.html").read_text()


@contextmanager
def scoring(edf, folder):
    with started("run", "--file", edf, "--speed", 5, "--out", folder, "--json") as run:
        until(map(decode, run.stdout), lambda event: isinstance(event, Window) and event.index == 2)
        yield run


def test_after_kill_9_report_finishes_the_session(edf, tmp_path):
    with scoring(edf, tmp_path) as run:
        with pytest.raises(rtscreen.UserError, match="still running"):
            rtscreen.report(tmp_path)
        run.kill()
    assert isinstance(events_of(cli("report", tmp_path, "--json"))[-1], Summary)
    assert_finished(tmp_path, edf)
    assert "was interrupted" in (tmp_path / "report.html").read_text()
    before = (tmp_path / "events.jsonl").read_bytes()
    rtscreen.report(tmp_path)
    assert (tmp_path / "events.jsonl").read_bytes() == before


def test_sigterm_ends_it_in_good_order(edf, tmp_path):
    with scoring(edf, tmp_path) as run:
        run.send_signal(signal.SIGTERM)
        assert run.wait(60) == 0
    assert_finished(tmp_path, edf)


@contextmanager
def in_terminal(*arguments):
    """Yields the process, the terminal's other end, and all that has been drawn."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    drawn = bytearray()
    options = dict.fromkeys(("stdin", "stdout", "stderr"), theirs) | {
        "env": os.environ | {"TERM": "xterm"}
    }
    with started(*arguments, command=("setsid", "--ctty", *RTSCREEN), **options) as process:
        os.close(theirs)
        os.set_blocking(ours, False)

        def shows(text):
            with suppress(OSError):
                drawn.extend(os.read(ours, 1 << 16))
            return text.encode() in drawn

        yield process, ours, shows


needs_setsid = pytest.mark.skipif(not os.path.exists("/usr/bin/setsid"), reason="needs setsid")  # noqa: PTH110


@needs_setsid
def test_a_closed_terminal_ends_it_in_good_order(edf, tmp_path):
    with in_terminal("run", "--file", edf, "--speed", 3, "--out", tmp_path) as (
        run,
        terminal,
        shows,
    ):
        wait_until(lambda: shows("latency"))
        os.close(terminal)
        run.wait(60)
    assert_finished(tmp_path, edf)


@needs_setsid
def test_keys_mark_pause_and_end(edf, tmp_path):
    with in_terminal("run", "--file", edf, "--speed", 3, "--out", tmp_path) as (
        run,
        terminal,
        shows,
    ):
        for awaited, keys in (("latency", b"mp"), ("PAUSED", b"q"), ("not a medical", b"")):
            wait_until(lambda awaited=awaited: shows(awaited))
            os.write(terminal, keys)
        wait_until(lambda: shows("The session is in"))
        assert shows("No score")
        assert run.wait(60) == 0
        os.close(terminal)
    marks = {mark.text for mark in of(Mark, read_events(tmp_path))}
    assert marks == {"operator's mark", "rtscreen: paused"}


@pytest.mark.parametrize("tail", ["| head -2", "2>&1 | head -2", ">&-", "<&- >&- 2>&-"])
def test_output_that_nobody_reads_ends_no_recording(edf, tmp_path, tail):
    command = [*RTSCREEN, "run", "--file", edf, "--speed", 20, "--duration", 20, "--out", tmp_path]
    script = f"set -o pipefail; {shlex.join(map(str, command))} {tail}"
    result = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    assert ("printed" in result.stderr) == ("2>" not in tail)
    assert open_recording(tmp_path).seconds == 20
    assert_finished(tmp_path, edf)


@pytest.mark.skipif(not hasattr(fcntl, "F_SETPIPE_SZ"), reason="needs a small pipe")
def test_stalled_output_delays_neither_the_report_nor_the_end(edf, tmp_path):
    ours, theirs = os.pipe()
    fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, 4096)
    arguments = ("run", "--file", edf, "--speed", 100, "--out", tmp_path, "--json")
    with started(*arguments, stdout=theirs) as run:
        wait_until((tmp_path / "report.html").exists)
        run.terminate()
        assert run.wait(60) == 0
    os.close(ours)
    os.close(theirs)
    assert open_recording(tmp_path).seconds == 100


def test_a_command_whose_reader_has_gone_ends_quietly(edf):
    ours, theirs = os.pipe()
    os.close(ours)
    with started("screen", edf, stdout=theirs) as screen:
        assert (screen.stderr.read(), screen.wait(60)) == ("", 1)
    os.close(theirs)


def test_a_full_disk_is_told_and_loses_nothing_written(edf, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = cli("run", "--file", edf, "--speed", 20, "--out", tmp_path, preexec_fn=limit)
    assert_refused(result, "cannot write", "is kept")
    rtscreen.report(tmp_path)
    assert_finished(tmp_path, edf)


class Faulty:
    def __init__(self, engine, before=lambda: None):
        self.name, self.shapes, self._before = engine.name, engine.shapes, before

    def run(self, inputs):
        self._before()
        raise RuntimeError("the engine broke")


def test_a_model_that_stalls_then_raises_delays_neither_the_others_nor_the_recording(
    edf, model, tmp_path
):
    others_done = threading.Event()
    faulty = model._replace(
        name="faulty", engine=Faulty(model.engine, lambda: others_done.wait(60))
    )
    with rtscreen.run(file=edf, model=[faulty, model], speed=100, out=tmp_path) as session:
        events = until(session, lambda e: isinstance(e, Window) and e.index == 49)
        others_done.set()
        with pytest.raises(rtscreen.UserError, match=r"faulty failed.*still recorded"):
            events.extend(session)
    assert "model" in [notice.code for notice in of(Notice, events)]
    good = [event for event in events if getattr(event, "model", None) == "depression"]
    assert_same_results(good, list(rtscreen.screen(edf, model)))
    assert open_recording(tmp_path).seconds == 100
    assert "faulty gave no result" in (tmp_path / "report.html").read_text()
