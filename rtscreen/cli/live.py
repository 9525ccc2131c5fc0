"""Showing a live session: as a dashboard in a terminal, and otherwise as lines."""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rtscreen.cli.console_close import on_console_close
from rtscreen.cli.output import print_json, print_lines, tell
from rtscreen.cli.standard_streams import discard
from rtscreen.dashboard.keyboard import keyboard
from rtscreen.dashboard.plain_text import Transcript
from rtscreen.errors import UserError
from rtscreen.events import Calibrated, Event, Measures, Notice, Summary
from rtscreen.reporting.page import REPORT
from rtscreen.session.session import Session
from rtscreen.wording import DISCLAIMER

STALLED_AFTER = 2.0  # seconds for which a full pipe is waited on, once the session is told to end


def attend(session: Session, *, json: bool) -> None:
    """Show the session to its end. Ctrl-C, SIGTERM and a closed terminal end it in good order."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: _end(session))
    if session.listening:
        tell(f"Monitors can attach to {session.listening}")
    try:
        with on_console_close(session.stop):
            if json or not sys.stdout.isatty():
                if session.asks_ratings and sys.stdin:
                    threading.Thread(target=_read_ratings, args=(session,), daemon=True).start()
                transcript = None if json else Transcript(session.settings.show_unvalidated)
                for event in session:
                    _print(session, event, transcript)
            else:
                _with_dashboard(session)
    finally:
        report = f", with its {REPORT}" if (session.folder / REPORT).exists() else ""
        tell(f"The session is in {session.folder}{report}")
    tell(DISCLAIMER)


def _end(session: Session) -> None:
    """Stop the session, and discard output that nobody reads, so that the command can end."""
    session.stop()
    if os.name == "posix":
        for stream in (sys.stdout, sys.stderr):
            if not select.select([], [stream], [], STALLED_AFTER)[1]:
                discard(stream)


def _print(session: Session, event: Event, transcript: Transcript | None) -> None:
    """Print the event as lines of the transcript or, without one, as JSON."""
    try:
        if transcript is None:
            print_json(event)
        elif lines := transcript.lines(event):
            print_lines(lines)
    except OSError as error:
        discard(sys.stdout)
        tell(
            f"Nothing more can be printed ({error.strerror}). "
            f"The session goes on to its end, in {session.folder}; Ctrl-C ends it."
        )


def _read_ratings(session: Session) -> None:
    """Take each line of standard input as a rating."""
    with suppress(OSError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as lines:
        for line in filter(bytes.strip, lines):
            try:
                session.rate(int(line))
            except UserError as error:
                tell(f"Not recorded: {error}")
            except ValueError:
                tell("Not recorded: a rating is one digit, on a line of its own.")


def _with_dashboard(session: Session) -> None:
    kept: list[Event] = []
    transcript = Transcript(session.settings.show_unvalidated)
    command = [sys.executable, "-P", "-m", "rtscreen.dashboard", session.address]
    command += ["--show-unvalidated"] * session.settings.show_unvalidated
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE) as dashboard, _keys(session):
            for event in session:
                if dashboard.poll():  # it was killed; the operator must still see what goes on
                    _print(session, event, transcript)
                elif isinstance(event, Notice | Calibrated | Measures | Summary):
                    kept.append(event)
    finally:
        for event in kept:
            _print(session, event, transcript)


@contextmanager
def _keys(session: Session) -> Iterator[None]:
    actions = {
        "m": lambda: session.mark("operator's mark"),
        "p": session.pause,
        "n": session.next_phase,
        "q": session.stop,
    }
    done = threading.Event()

    def listen() -> None:
        with keyboard() as pressed:
            while not done.is_set():
                for key in pressed(0.25):
                    if key.isdecimal():
                        with suppress(UserError):  # the dashboard shows the scale and the answer
                            session.rate(int(key))
                    actions.get(key.lower(), lambda: None)()

    thread = threading.Thread(target=listen)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
